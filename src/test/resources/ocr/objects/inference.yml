Global:
  model_name: PicoDet-S
Preprocess:
- type: Resize
  target_size:
  - 32
  - 32
  keep_ratio: false
- type: Permute
label_list:
- cat
- dog
