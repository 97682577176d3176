paths:
  /api/pipelines:
    get:
      tags: [Pipelines]
      operationId: listPipelines
      summary: List the pipelines
      responses:
        '200':
          description: Every pipeline, by name.
          content:
            application/json:
              schema:
                type: object
                required: [pipelines]
                properties:
                  pipelines: {type: array, items: {$ref: '#/components/schemas/Pipeline'}}
        '400': {$ref: '#/components/responses/Problem'}
  /api/pipelines/{name}:
    put:
      tags: [Pipelines]
      operationId: putPipeline
      parameters:
        - $ref: '#/components/parameters/PipelineName'
      summary: Create or replace a pipeline
      description: Each model must be serving and fit its role. The pipeline follows each model's routing.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/PipelineDefinition'}
            example: {type: ocr, detector: det, recognizer: rec}
      responses:
        '200':
          description: The pipeline was replaced.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pipeline'}
        '201':
          description: The pipeline was created.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pipeline'}
        '400': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
    get:
      tags: [Pipelines]
      operationId: getPipeline
      parameters:
        - $ref: '#/components/parameters/PipelineName'
      summary: Describe a pipeline
      responses:
        '200':
          description: The pipeline, as it was defined.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Pipeline'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
    delete:
      tags: [Pipelines]
      operationId: deletePipeline
      parameters:
        - $ref: '#/components/parameters/PipelineName'
      summary: Delete a pipeline
      description: Its models stay, and requests under way finish.
      responses:
        '204': {description: The pipeline is gone.}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/pipelines/{name}/predict:
    post:
      tags: [Pipelines]
      operationId: predictWithPipeline
      summary: Read the text of pictures and documents
      description: The answer is whole, or the request fails. A query parameter overrides the pipeline's own value.
      parameters:
        - $ref: '#/components/parameters/PipelineName'
        - {name: draw, in: query, description: Adds each page with its lines drawn on it., schema: {type: boolean, default: false}}
        - {name: word_boxes, in: query, description: Adds each line's words and their boxes., schema: {type: boolean, default: false}}
        - {name: orientation, in: query, description: '`false` skips the line orientation model.', schema: {type: boolean}}
        - {name: page_orientation, in: query, description: '`false` skips the page orientation model.', schema: {type: boolean}}
        - {name: unwarping, in: query, description: '`false` skips the unwarping model.', schema: {type: boolean}}
        - {name: limit_side_len, in: query, schema: {$ref: '#/components/schemas/OcrSide'}}
        - {name: limit_type, in: query, schema: {$ref: '#/components/schemas/OcrLimitType'}}
        - {name: max_side_limit, in: query, schema: {$ref: '#/components/schemas/OcrSide'}}
        - {name: thresh, in: query, schema: {$ref: '#/components/schemas/OcrThreshold'}}
        - {name: box_thresh, in: query, schema: {$ref: '#/components/schemas/OcrThreshold'}}
        - {name: unclip_ratio, in: query, schema: {$ref: '#/components/schemas/OcrUnclipRatio'}}
        - {name: score_thresh, in: query, schema: {$ref: '#/components/schemas/OcrThreshold'}}
        - {name: line_margins, in: query, schema: {$ref: '#/components/schemas/OcrLineMargins'}}
        - $ref: '#/components/parameters/PredictPriority'
        - $ref: '#/components/parameters/PredictTimeout'
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [file]
              properties:
                file: {type: array, minItems: 1, items: {type: string, format: binary}}
          application/octet-stream:
            schema: {type: string, format: binary, description: One picture or PDF.}
      responses:
        '200':
          description: One result for each picture, and for each page of a PDF or TIFF.
          content:
            application/json:
              schema:
                type: object
                required: [results]
                properties:
                  results: {type: array, items: {$ref: '#/components/schemas/OcrResult'}}
              example:
                results:
                  - file_index: 0
                    page_index: 0
                    width: 640
                    height: 480
                    rec_texts: [Total 42.00]
                    rec_scores: [0.98]
                    rec_polys: [[[20, 30], [210, 30], [210, 58], [20, 58]]]
                    rec_boxes: [[20, 30, 210, 58]]
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
components:
  parameters:
    PipelineName:
      name: name
      in: path
      required: true
      schema: {$ref: '#/components/schemas/Name'}
      example: ocr
  schemas:
    OcrSide: {type: integer, minimum: 1, maximum: 32767, description: A length in pixels.}
    OcrLimitType:
      type: string
      enum: [min, max, resize_long]
      description: Whether `limit_side_len` is the least short side, the most long side, or the exact long side.
    OcrThreshold: {type: number, minimum: 0, maximum: 1}
    OcrUnclipRatio: {type: number, minimum: 0, maximum: 10, description: How far a box grows around its text.}
    OcrPolygon:
      type: array
      description: Four corners [x, y], clockwise from the top left.
      minItems: 4
      maxItems: 4
      items: {type: array, minItems: 2, maxItems: 2, items: {type: integer}}
    OcrBox: {type: array, description: '[left, top, right, bottom]', minItems: 4, maxItems: 4, items: {type: integer}}
    PipelineDefinition:
      type: object
      additionalProperties: false
      required: [type, detector, recognizer]
      properties:
        name: {type: string, description: 'If given, it must be the name in the path.'}
        type: {type: string, enum: [ocr]}
        detector: {type: string, description: The model that finds lines.}
        recognizer: {type: string, description: The model that reads a line.}
        orientation: {type: [string, 'null'], description: The model that tells whether a line is upside down.}
        page_orientation: {type: [string, 'null'], description: The model that tells how a page is turned.}
        unwarping: {type: [string, 'null'], description: The model that flattens a page.}
        limit_side_len: {$ref: '#/components/schemas/OcrSide', default: 64}
        limit_type: {$ref: '#/components/schemas/OcrLimitType', default: min}
        max_side_limit: {$ref: '#/components/schemas/OcrSide', default: 4000}
        thresh: {$ref: '#/components/schemas/OcrThreshold', default: 0.3, description: The probability above which a pixel is text.}
        box_thresh: {$ref: '#/components/schemas/OcrThreshold', default: 0.6, description: The least mean probability of a box.}
        unclip_ratio: {$ref: '#/components/schemas/OcrUnclipRatio', default: 1.5}
        score_thresh: {$ref: '#/components/schemas/OcrThreshold', default: 0, description: The least score of a line that is returned.}
        line_margins: {$ref: '#/components/schemas/OcrLineMargins', default: auto}
    OcrLineMargins:
      type: string
      enum: [auto, 'on', 'off']
      description: Whether lines are read with room around them. `auto` gives it to the Chinese PP-OCRv3 and v4, which otherwise drop spaces.
    Pipeline:
      description: A definition with its name, and with every parameter filled in.
      allOf:
        - $ref: '#/components/schemas/PipelineDefinition'
        - type: object
          required: [name]
          properties:
            name: {type: string}
    OcrResult:
      type: object
      description: The lines of one page, in reading order. The `rec_` lists are parallel.
      required: [file_index, page_index, width, height, rec_texts, rec_scores, rec_polys, rec_boxes]
      properties:
        file_index: {type: integer, description: 'Which file of the request, from 0.'}
        page_index: {type: integer, description: 'Which page of that file, from 0.'}
        width: {type: integer, description: 'Of the page that coordinates refer to: upright, and after any turning and unwarping.'}
        height: {type: integer}
        angle: {type: integer, enum: [0, 90, 180, 270], description: How far page orientation turned the page anticlockwise.}
        rec_texts: {type: array, items: {type: string}}
        rec_scores: {type: array, items: {type: number}}
        rec_polys: {type: array, items: {$ref: '#/components/schemas/OcrPolygon'}}
        rec_boxes: {type: array, items: {$ref: '#/components/schemas/OcrBox'}}
        dt_polys:
          type: array
          description: Every line that was found, those under `score_thresh` too.
          items: {$ref: '#/components/schemas/OcrPolygon'}
        textline_orientation_angles:
          type: array
          description: For each of `dt_polys`, 1 if it was upside down, 0 if not, and -1 if no model was asked.
          items: {type: integer, enum: [-1, 0, 1]}
        text_word: {type: array, description: With `word_boxes`., items: {type: array, items: {type: string}}}
        text_word_boxes: {type: array, items: {type: array, items: {$ref: '#/components/schemas/OcrBox'}}}
        image: {type: string, contentEncoding: base64, contentMediaType: image/jpeg, description: With `draw`.}
