Global:
  model_name: PP-LCNet_x1_0_textline_ori
PreProcess:
  transform_ops:
  - ResizeImage:
      size:
      - 64
      - 16
  - NormalizeImage:
      mean:
      - 0.0
      - 0.0
      - 0.0
      std:
      - 1.0
      - 1.0
      - 1.0
      scale: 0.00392156862745098
      order: ''
  - ToCHWImage: null
PostProcess:
  Topk:
    topk: 1
    label_list:
    - 0_degree
    - 180_degree
