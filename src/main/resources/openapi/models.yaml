paths:
  /api/models/{name}/versions:
    post:
      tags: [Models]
      operationId: uploadVersion
      summary: Upload a version
      description: >-
        Files are recognised by content. The model is made if it is new. A refused upload leaves nothing stored and
        takes no number.
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - name: stage
          in: query
          description: Whether the version answers only under its own number, until it is promoted.
          schema: {type: boolean, default: false}
      requestBody: {$ref: '#/components/requestBodies/Upload'}
      responses:
        '201': {$ref: '#/components/responses/VersionCreated'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}:
    delete:
      tags: [Models]
      operationId: deleteModel
      summary: Delete a model and all its versions
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '204': {description: It is deleted. Requests under way finish.}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}:
    delete:
      tags: [Models]
      operationId: deleteVersion
      summary: Delete a version
      description: Its number is not given again while the model exists.
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '204': {description: It is deleted. Requests under way finish.}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/derive:
    post:
      tags: [Models]
      operationId: deriveVersion
      summary: Make a version from the same files, with other settings
      description: >-
        The settings replace the source's whole, and name values of the program as it was uploaded. The new version is
        staged.
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - name: model
          in: query
          description: The model that the new version joins, if not the source's. It is made if it is new.
          schema: {$ref: '#/components/schemas/Name'}
      requestBody:
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Settings'}
            example: {outputs: {logits: '%51'}}
      responses:
        '201': {$ref: '#/components/responses/VersionCreated'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
components:
  requestBodies:
    Upload:
      required: true
      content:
        multipart/form-data:
          schema:
            type: object
            required: [file]
            additionalProperties: false
            properties:
              file:
                type: array
                description: Loose files, or a zip, tar or gzip archive.
                minItems: 1
                items: {type: string, format: binary}
              settings: {$ref: '#/components/schemas/Settings'}
          encoding:
            settings: {contentType: application/json}
  responses:
    VersionCreated:
      description: The version is stored and serving.
      headers:
        Location:
          description: The path of the version.
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/Version'}
  schemas:
    Settings:
      type: object
      description: How a version is served. An unknown key is refused.
      additionalProperties: false
      properties:
        inputs: {$ref: '#/components/schemas/ValueChoice'}
        outputs: {$ref: '#/components/schemas/ValueChoice'}
        shapes:
          type: object
          description: Replaces the declared shapes of inputs.
          additionalProperties: {$ref: '#/components/schemas/Shape'}
        device:
          type: string
          description: '`auto`, `cpu`, `cuda` or `cuda:N`. A device that is not there is refused.'
        precision:
          type: string
          enum: [fp32, tf32, fp16]
          description: How a GPU multiplies float32. The CPU always uses `fp32`.
        task:
          description: Gives the standard steps for `predict` to a model that came with no configuration file.
          oneOf:
            - $ref: '#/components/schemas/TaskKind'
            - {type: 'null'}
      examples:
        - {shapes: {image: [1, 3, 28, 28]}, device: auto}
    ValueChoice:
      description: >-
        Maps each name to serve to a value of the program, in order; a list keeps the values' names. A value is its
        name, or `%N` with its number in a PIR file. Empty means the program's own feeds or fetches.
      oneOf:
        - {type: object, additionalProperties: {type: string}}
        - {type: array, items: {type: string}}
