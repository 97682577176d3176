paths:
  /health:
    get:
      tags: [PaddleX]
      operationId: paddleXHealth
      summary: Tell that the server is alive
      responses:
        '200':
          description: It is.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/PaddleXEnvelope'}
              example: {logId: 0b0e7a52-6c1f-4a5e-9d3b-2f4c8e1a7d90, errorCode: 0, errorMsg: Healthy}
  /ocr:
    post:
      tags: [PaddleX]
      operationId: paddleXOcr
      summary: Read the text of a picture or a document
      description: Uses the pipeline that `paddock.paddlex.ocr` names.
      parameters:
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [file]
              properties:
                file: {$ref: '#/components/schemas/PaddleXFile'}
                fileType: {enum: [0, 1, null], description: '0 for a PDF, 1 for a picture.'}
                useDocOrientationClassify: {type: [boolean, 'null']}
                useDocUnwarping: {type: [boolean, 'null']}
                useTextlineOrientation: {type: [boolean, 'null']}
                textDetLimitSideLen: {type: [integer, 'null'], minimum: 1, maximum: 32767}
                textDetLimitType: {enum: [min, max, resize_long, null]}
                textDetThresh: {type: [number, 'null'], minimum: 0, maximum: 1}
                textDetBoxThresh: {type: [number, 'null'], minimum: 0, maximum: 1}
                textDetUnclipRatio: {type: [number, 'null'], minimum: 0, maximum: 10}
                textRecScoreThresh: {type: [number, 'null'], minimum: 0, maximum: 1}
                returnWordBox: {type: [boolean, 'null']}
                visualize: {type: [boolean, 'null'], default: true}
                logId: {type: [string, 'null'], maxLength: 1000}
            example: {file: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==', fileType: 1}
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PaddleXEnvelope'
                  - type: object
                    required: [result]
                    properties:
                      result: {$ref: '#/components/schemas/PaddleXOcr'}
        '404': {$ref: '#/components/responses/PaddleXFailure'}
        '413': {$ref: '#/components/responses/PaddleXFailure'}
        '415': {$ref: '#/components/responses/PaddleXFailure'}
        '422': {$ref: '#/components/responses/PaddleXFailure'}
        '429': {$ref: '#/components/responses/PaddleXFailure'}
        '503': {$ref: '#/components/responses/PaddleXFailure'}
        '504': {$ref: '#/components/responses/PaddleXFailure'}
  /object-detection:
    post:
      tags: [PaddleX]
      operationId: paddleXDetect
      summary: Find the objects in a picture
      description: Uses the model that `paddock.paddlex.object-detection` names.
      parameters:
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [image]
              properties:
                image: {$ref: '#/components/schemas/PaddleXFile'}
                threshold:
                  description: One number, or one for each class id, with 0.5 for the others.
                  oneOf:
                    - {type: [number, 'null'], minimum: 0, maximum: 1}
                    - type: object
                      propertyNames: {pattern: '^[0-9]{1,9}$'}
                      additionalProperties: {type: number, minimum: 0, maximum: 1}
                visualize: {type: [boolean, 'null'], default: true}
                logId: {type: [string, 'null'], maxLength: 1000}
            example: {image: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=='}
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PaddleXEnvelope'
                  - type: object
                    required: [result]
                    properties:
                      result: {$ref: '#/components/schemas/PaddleXDetection'}
        '404': {$ref: '#/components/responses/PaddleXFailure'}
        '413': {$ref: '#/components/responses/PaddleXFailure'}
        '415': {$ref: '#/components/responses/PaddleXFailure'}
        '422': {$ref: '#/components/responses/PaddleXFailure'}
        '429': {$ref: '#/components/responses/PaddleXFailure'}
        '503': {$ref: '#/components/responses/PaddleXFailure'}
        '504': {$ref: '#/components/responses/PaddleXFailure'}
  /image-classification:
    post:
      tags: [PaddleX]
      operationId: paddleXClassify
      summary: Classify a picture
      description: Uses the model that `paddock.paddlex.image-classification` names.
      parameters:
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [image]
              properties:
                image: {$ref: '#/components/schemas/PaddleXFile'}
                topk: {type: [integer, 'null'], minimum: 1}
                visualize: {type: [boolean, 'null'], default: true}
                logId: {type: [string, 'null'], maxLength: 1000}
            example: {image: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg==', topk: 3}
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PaddleXEnvelope'
                  - type: object
                    required: [result]
                    properties:
                      result: {$ref: '#/components/schemas/PaddleXClassification'}
        '404': {$ref: '#/components/responses/PaddleXFailure'}
        '413': {$ref: '#/components/responses/PaddleXFailure'}
        '415': {$ref: '#/components/responses/PaddleXFailure'}
        '422': {$ref: '#/components/responses/PaddleXFailure'}
        '429': {$ref: '#/components/responses/PaddleXFailure'}
        '503': {$ref: '#/components/responses/PaddleXFailure'}
        '504': {$ref: '#/components/responses/PaddleXFailure'}
  /semantic-segmentation:
    post:
      tags: [PaddleX]
      operationId: paddleXSegment
      summary: Give each pixel of a picture its class
      description: Uses the model that `paddock.paddlex.semantic-segmentation` names.
      parameters:
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [image]
              properties:
                image: {$ref: '#/components/schemas/PaddleXFile'}
                targetSize:
                  description: One number, or [width, height]. -1 keeps the size of the picture.
                  oneOf:
                    - {type: [integer, 'null'], minimum: -1}
                    - {type: array, minItems: 2, maxItems: 2, items: {type: integer, minimum: -1}}
                visualize: {type: [boolean, 'null'], default: true}
                logId: {type: [string, 'null'], maxLength: 1000}
            example: {image: 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=='}
      responses:
        '200':
          description: The answer.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: '#/components/schemas/PaddleXEnvelope'
                  - type: object
                    required: [result]
                    properties:
                      result: {$ref: '#/components/schemas/PaddleXSegmentation'}
        '404': {$ref: '#/components/responses/PaddleXFailure'}
        '413': {$ref: '#/components/responses/PaddleXFailure'}
        '415': {$ref: '#/components/responses/PaddleXFailure'}
        '422': {$ref: '#/components/responses/PaddleXFailure'}
        '429': {$ref: '#/components/responses/PaddleXFailure'}
        '503': {$ref: '#/components/responses/PaddleXFailure'}
        '504': {$ref: '#/components/responses/PaddleXFailure'}
components:
  responses:
    PaddleXFailure:
      description: '`errorCode` is the status, and `errorMsg` has the cause and the remedy.'
      content:
        application/json:
          schema: {$ref: '#/components/schemas/PaddleXEnvelope'}
          example: {logId: 0b0e7a52-6c1f-4a5e-9d3b-2f4c8e1a7d90, errorCode: 422, errorMsg: "'file' is not base64."}
  schemas:
    PaddleXFile: {type: string, contentEncoding: base64, description: The file itself. A URL is refused.}
    PaddleXJpeg: {type: string, contentEncoding: base64, contentMediaType: image/jpeg, description: With `visualize`.}
    PaddleXEnvelope:
      type: object
      required: [logId, errorCode, errorMsg]
      properties:
        logId: {type: string}
        errorCode: {type: integer}
        errorMsg: {type: string}
    PaddleXOcr:
      type: object
      required: [ocrResults, dataInfo]
      properties:
        ocrResults:
          type: array
          description: One for each page.
          items:
            type: object
            required: [prunedResult]
            properties:
              prunedResult:
                type: object
                description: The lines, as a pipeline gives them, and the settings that were used.
                required: [model_settings, text_det_params, dt_polys, rec_texts, rec_scores, rec_polys, rec_boxes]
                properties:
                  model_settings: {type: object}
                  text_det_params: {type: object}
                  dt_polys: {type: array, items: {$ref: '#/components/schemas/OcrPolygon'}}
                  rec_texts: {type: array, items: {type: string}}
                  rec_scores: {type: array, items: {type: number}}
                  rec_polys: {type: array, items: {$ref: '#/components/schemas/OcrPolygon'}}
                  rec_boxes: {type: array, items: {$ref: '#/components/schemas/OcrBox'}}
              ocrImage: {$ref: '#/components/schemas/PaddleXJpeg'}
              docPreprocessingImage: {$ref: '#/components/schemas/PaddleXJpeg'}
              inputImage: {$ref: '#/components/schemas/PaddleXJpeg'}
        dataInfo:
          type: object
          description: A picture has `width` and `height`; the others have `numPages` and `pages`.
          required: [type]
          properties:
            type: {type: string, enum: [image, pdf, tiff]}
            width: {type: integer}
            height: {type: integer}
            numPages: {type: integer}
            pages:
              type: array
              items:
                type: object
                required: [width, height]
                properties:
                  width: {type: integer}
                  height: {type: integer}
    PaddleXDetection:
      type: object
      required: [detectedObjects]
      properties:
        detectedObjects:
          type: array
          items:
            type: object
            required: [bbox, categoryId, categoryName, score]
            properties:
              bbox: {type: array, items: {type: number}, description: '[left, top, right, bottom]'}
              categoryId: {type: integer}
              categoryName: {type: string}
              score: {type: number}
        image: {$ref: '#/components/schemas/PaddleXJpeg'}
    PaddleXClassification:
      type: object
      required: [categories]
      properties:
        categories:
          type: array
          items:
            type: object
            required: [id, name, score]
            properties:
              id: {type: integer}
              name: {type: string}
              score: {type: number}
        image: {$ref: '#/components/schemas/PaddleXJpeg'}
    PaddleXSegmentation:
      type: object
      required: [labelMap, size]
      properties:
        labelMap: {type: array, items: {type: integer}, description: 'The class of each pixel, row after row.'}
        size: {type: array, minItems: 2, maxItems: 2, items: {type: integer}, description: '[height, width]'}
        image: {$ref: '#/components/schemas/PaddleXJpeg'}
