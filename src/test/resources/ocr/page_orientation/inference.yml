Global:
  model_name: PP-LCNet_x1_0_doc_ori
PreProcess:
  transform_ops:
  - ResizeImage:
      size:
      - 64
      - 64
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
    - '0'
    - '90'
    - '180'
    - '270'
