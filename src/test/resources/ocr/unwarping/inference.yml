Global:
  model_name: UVDoc
