Global:
  model_name: digits
PreProcess:
  transform_ops:
  - ResizeImage:
      size: 28
      backend: pil
      interpolation: bilinear
  - NormalizeImage:
      scale: 0.00392156862745098
      mean: [0.0, 0.0, 0.0]
      std: [1.0, 1.0, 1.0]
  - ToCHWImage: null
PostProcess:
  Topk:
    topk: 3
    label_list: ['0', '1', '2', '3', '4', '5', '6', '7', '8', '9']
