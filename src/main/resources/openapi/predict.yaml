paths:
  /api/models/{name}/predict:
    post:
      tags: [Prediction]
      operationId: predict
      summary: Answer pictures or texts
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/PredictDraw'
        - $ref: '#/components/parameters/PredictSaliency'
        - $ref: '#/components/parameters/PredictTopk'
        - $ref: '#/components/parameters/PredictThreshold'
        - $ref: '#/components/parameters/PredictMask'
        - $ref: '#/components/parameters/PredictMaxLength'
        - $ref: '#/components/parameters/PredictPooling'
        - $ref: '#/components/parameters/PredictNormalize'
        - $ref: '#/components/parameters/PredictLimitSideLen'
        - $ref: '#/components/parameters/PredictLimitType'
        - $ref: '#/components/parameters/PredictMaxSideLimit'
        - $ref: '#/components/parameters/PredictThresh'
        - $ref: '#/components/parameters/PredictBoxThresh'
        - $ref: '#/components/parameters/PredictUnclipRatio'
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody: {$ref: '#/components/requestBodies/Predict'}
      responses:
        '200': {$ref: '#/components/responses/Predictions'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/predict:
    post:
      tags: [Prediction]
      operationId: predictWithVersion
      summary: Answer pictures or texts with one version
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - $ref: '#/components/parameters/PredictDraw'
        - $ref: '#/components/parameters/PredictSaliency'
        - $ref: '#/components/parameters/PredictTopk'
        - $ref: '#/components/parameters/PredictThreshold'
        - $ref: '#/components/parameters/PredictMask'
        - $ref: '#/components/parameters/PredictMaxLength'
        - $ref: '#/components/parameters/PredictPooling'
        - $ref: '#/components/parameters/PredictNormalize'
        - $ref: '#/components/parameters/PredictLimitSideLen'
        - $ref: '#/components/parameters/PredictLimitType'
        - $ref: '#/components/parameters/PredictMaxSideLimit'
        - $ref: '#/components/parameters/PredictThresh'
        - $ref: '#/components/parameters/PredictBoxThresh'
        - $ref: '#/components/parameters/PredictUnclipRatio'
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody: {$ref: '#/components/requestBodies/Predict'}
      responses:
        '200': {$ref: '#/components/responses/Predictions'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
components:
  parameters:
    PredictDraw:
      name: draw
      in: query
      description: For pictures. Adds `image`, the picture with the answer drawn on it.
      schema: {type: boolean}
    PredictSaliency:
      name: saliency
      in: query
      description: For a classifier of pictures. Adds `saliency`, a heat map for the best class.
      schema: {type: boolean}
    PredictTopk:
      name: topk
      in: query
      description: For a classifier. How many classes to return.
      schema: {type: integer, minimum: 1}
    PredictThreshold:
      name: threshold
      in: query
      description: For an object detector or a multi-label classifier. Keeps what scores above it.
      schema: {type: number, minimum: 0, maximum: 1}
    PredictMask:
      name: mask
      in: query
      description: For segmentation. `array`, the default, returns `pred`; `png` returns the far smaller `mask`.
      schema: {type: string, enum: [array, png]}
    PredictMaxLength:
      name: max_length
      in: query
      description: For text. The most tokens, special ones included, to which a text or pair is cut.
      schema: {type: integer, minimum: 3}
    PredictPooling:
      name: pooling
      in: query
      description: For embeddings. Makes one vector from a model's vector for each token.
      schema: {type: string, enum: [mean, cls]}
    PredictNormalize:
      name: normalize
      in: query
      description: For embeddings. Scales each to length one.
      schema: {type: boolean}
    PredictLimitSideLen:
      name: limit_side_len
      in: query
      description: For text detection.
      schema: {$ref: '#/components/schemas/OcrSide'}
    PredictLimitType:
      name: limit_type
      in: query
      description: For text detection.
      schema: {$ref: '#/components/schemas/OcrLimitType'}
    PredictMaxSideLimit:
      name: max_side_limit
      in: query
      description: For text detection.
      schema: {$ref: '#/components/schemas/OcrSide'}
    PredictThresh:
      name: thresh
      in: query
      description: For text detection.
      schema: {$ref: '#/components/schemas/OcrThreshold'}
    PredictBoxThresh:
      name: box_thresh
      in: query
      description: For text detection.
      schema: {$ref: '#/components/schemas/OcrThreshold'}
    PredictUnclipRatio:
      name: unclip_ratio
      in: query
      description: For text detection.
      schema: {$ref: '#/components/schemas/OcrUnclipRatio'}
    PredictPriority:
      name: priority
      in: query
      description: 1 is high, 0 and 2 are normal, and 3 or more is low.
      schema: {type: integer, format: int64, minimum: 0}
    PredictTimeout:
      name: timeout
      in: query
      description: Microseconds for the whole request. It can only shorten the server's limit, which 0 leaves as it is.
      schema: {type: integer, format: int64, minimum: 0}
  requestBodies:
    Predict:
      required: true
      description: >-
        For a model of pictures, parts named `file` or one file as the body; a file is recognised by its content. For a
        model of text, JSON. An option that the model's task does not heed is refused.
      content:
        multipart/form-data:
          schema:
            type: object
            required: [file]
            properties:
              file:
                type: array
                minItems: 1
                items: {type: string, format: binary}
        application/octet-stream:
          schema: {type: string, format: binary}
        application/json:
          schema: {$ref: '#/components/schemas/Texts'}
  responses:
    Predictions:
      description: One result for each picture, page or text, in order.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Predictions'}
  schemas:
    TaskKind:
      type: string
      enum:
        - image-classification
        - object-detection
        - semantic-segmentation
        - text-detection
        - text-recognition
        - textline-orientation
        - text-classification
        - text-embedding
    Task:
      type: object
      description: What `predict` does for a version. Without `kind` it serves tensors only, and `why_none` says why.
      required: [labels, options]
      properties:
        kind: {$ref: '#/components/schemas/TaskKind'}
        labels: {type: array, items: {type: string}, description: 'The names of the classes, by number.'}
        options: {type: array, items: {type: string}, description: The query parameters that `predict` heeds.}
        why_none: {type: string}
      examples:
        - {kind: image-classification, labels: ['0', '1'], options: [draw, saliency, topk]}
    Texts:
      type: object
      required: [texts]
      additionalProperties: false
      properties:
        texts:
          type: array
          minItems: 1
          items:
            oneOf:
              - {type: string}
              - {type: array, items: {type: string}, minItems: 2, maxItems: 2}
      examples:
        - texts: [A single text., [The first of a pair., The second.]]
    Predictions:
      type: object
      required: [model, version, task, results]
      properties:
        model: {type: string}
        version: {type: integer}
        task: {$ref: '#/components/schemas/TaskKind'}
        results: {type: array, items: {$ref: '#/components/schemas/Prediction'}}
      examples:
        - model: digits
          version: 1
          task: image-classification
          results:
            - {file_index: 0, page_index: 0, width: 28, height: 28, class_ids: [7], scores: [0.99], label_names: ['7']}
    Prediction:
      type: object
      description: The keys depend on the task. Coordinates are pixels of the upright picture.
      properties:
        file_index: {type: integer, description: 'Which of the files, from 0.'}
        page_index: {type: integer, description: 'Which of its pages, from 0.'}
        width: {type: integer, description: Of the upright picture.}
        height: {type: integer}
        class_ids: {type: array, items: {type: integer}, description: 'Classifiers: the best first.'}
        scores: {type: array, items: {type: number}}
        label_names: {type: array, items: {type: string}}
        boxes: {type: array, items: {$ref: '#/components/schemas/DetectedBox'}, description: Object detection.}
        pred:
          type: array
          description: 'Segmentation: the class of each pixel, of shape [1, height, width].'
          items: {type: array, items: {type: array, items: {type: integer}}}
        mask: {type: string, contentEncoding: base64, description: 'With `mask=png`: a PNG whose grey levels are classes.'}
        classes:
          type: array
          description: 'Segmentation: the classes that occur.'
          items: {$ref: '#/components/schemas/SegmentedClass'}
        dt_polys:
          type: array
          description: 'Text detection: the [x, y] corners of each line.'
          items: {type: array, items: {type: array, items: {type: integer}}}
        dt_scores: {type: array, items: {type: number}}
        rec_text: {type: string, description: Text recognition.}
        rec_score: {type: number}
        embedding: {type: array, items: {type: number}}
        tokens: {type: integer, description: 'Text: how many tokens the model was given.'}
        truncated: {type: boolean, description: 'Text: whether tokens were cut off.'}
        image: {type: string, contentEncoding: base64, description: 'With `draw`: a JPEG of the upright picture.'}
        saliency: {type: string, contentEncoding: base64, description: A JPEG of the picture under its heat map.}
    DetectedBox:
      type: object
      required: [cls_id, label, score, coordinate]
      properties:
        cls_id: {type: integer}
        label: {type: string}
        score: {type: number}
        coordinate:
          type: array
          description: Left, top, right and bottom; or, for a rotated box, the x and y of four corners.
          items: {type: number}
    SegmentedClass:
      type: object
      required: [cls_id, label, pixels, color]
      properties:
        cls_id: {type: integer}
        label: {type: string}
        pixels: {type: integer}
        color: {type: string, description: 'Its colour in `image`, as `#rrggbb`.'}
