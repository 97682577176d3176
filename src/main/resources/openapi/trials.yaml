paths:
  /api/models/{name}/versions/{version}/profile:
    post:
      tags: [Inspection]
      operationId: profileVersion
      summary: Time each operator on one request
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      requestBody: {$ref: '#/components/requestBodies/Trial'}
      responses:
        '200':
          description: Where the time of one run went.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Profile'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/compare:
    post:
      tags: [Inspection]
      operationId: compareVersions
      summary: Compare two versions on one request
      description: Floats are close if `abs(a - b) <= atol + rtol * abs(b)`, where `b` is the reference.
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - name: model
          in: query
          description: The reference's model, if it is another.
          schema: {$ref: '#/components/schemas/Name'}
        - name: version
          in: query
          description: The reference, if it is not the default version.
          schema: {type: integer, minimum: 1}
        - {name: rtol, in: query, schema: {type: number, minimum: 0, default: 0.00001}}
        - {name: atol, in: query, schema: {type: number, minimum: 0, default: 0.00000001}}
        - name: equal_nan
          in: query
          description: Whether NaN is close to NaN.
          schema: {type: boolean, default: false}
      requestBody: {$ref: '#/components/requestBodies/Trial'}
      responses:
        '200':
          description: How the outputs differ.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Comparison'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/explain:
    post:
      tags: [Inspection]
      operationId: explainModel
      summary: Credit a class's score to the elements of an input
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/ExplainMethod'
        - $ref: '#/components/parameters/ExplainInput'
        - $ref: '#/components/parameters/ExplainOutput'
        - $ref: '#/components/parameters/ExplainClass'
        - $ref: '#/components/parameters/ExplainSteps'
      requestBody: {$ref: '#/components/requestBodies/Trial'}
      responses:
        '200': {$ref: '#/components/responses/Explanation'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/explain:
    post:
      tags: [Inspection]
      operationId: explainVersion
      summary: Credit a class's score to the elements of an input, with one version
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - $ref: '#/components/parameters/ExplainMethod'
        - $ref: '#/components/parameters/ExplainInput'
        - $ref: '#/components/parameters/ExplainOutput'
        - $ref: '#/components/parameters/ExplainClass'
        - $ref: '#/components/parameters/ExplainSteps'
      requestBody: {$ref: '#/components/requestBodies/Trial'}
      responses:
        '200': {$ref: '#/components/responses/Explanation'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '504': {$ref: '#/components/responses/Problem'}
components:
  parameters:
    ExplainMethod:
      name: method
      in: query
      schema: {type: string, enum: [saliency, integrated_gradients], default: saliency}
    ExplainInput:
      name: input
      in: query
      description: The input that gets the credit. The default is the first of floats.
      schema: {type: string}
    ExplainOutput:
      name: output
      in: query
      description: The output whose last axis holds the classes. The default is the first of floats.
      schema: {type: string}
    ExplainClass:
      name: class
      in: query
      description: The default is each row's highest.
      schema: {type: integer, minimum: 0}
    ExplainSteps:
      name: steps
      in: query
      description: For integrated gradients only, how many are taken. The default is 32.
      schema: {type: integer, minimum: 1, maximum: 1024}
  requestBodies:
    Trial:
      description: An inference request, as for `/v2`, in JSON or with binary tensors.
      required: true
      content:
        application/json:
          schema: {$ref: '#/components/schemas/InferRequest'}
  responses:
    Explanation:
      description: >-
        An inference reply with the outputs `attributions`, `classes` and `scores`, and for integrated gradients
        `baseline_scores`. The baseline is zeros, unless the request has an input named `@BASELINE`.
      content:
        application/json:
          schema: {$ref: '#/components/schemas/InferResponse'}
        application/octet-stream:
          schema: {type: string, format: binary}
  schemas:
    Profile:
      type: object
      required: [total_ns, operators]
      properties:
        total_ns: {type: integer}
        operators:
          type: array
          description: Dearest first.
          items: {$ref: '#/components/schemas/ProfileEntry'}
    ProfileEntry:
      allOf:
        - $ref: '#/components/schemas/SavedOperator'
        - type: object
          required: [time_ns, steps, fused_with]
          properties:
            time_ns: {type: integer}
            steps: {type: integer, description: How many of the engine's steps ran for it.}
            fused_with:
              type: array
              description: Other operators whose work is in this time.
              items: {$ref: '#/components/schemas/SavedOperator'}
    Comparison:
      type: object
      required: [close, candidate, reference, outputs]
      properties:
        close: {type: boolean, description: Whether every output is.}
        candidate: {$ref: '#/components/schemas/ComparedVersion'}
        reference: {$ref: '#/components/schemas/ComparedVersion'}
        outputs: {type: array, items: {$ref: '#/components/schemas/ComparedOutput'}}
    ComparedVersion:
      type: object
      required: [model, version]
      properties:
        model: {type: string}
        version: {type: integer}
      examples:
        - {model: digits, version: 2}
    ComparedOutput:
      type: object
      description: The counts and gaps come only with the verdicts `close` and `different`.
      required: [name, verdict, candidate, reference]
      properties:
        name: {type: string}
        verdict: {type: string, enum: [close, different, shape_mismatch, type_mismatch, missing]}
        candidate: {$ref: '#/components/schemas/ComparedType'}
        reference: {$ref: '#/components/schemas/ComparedType'}
        mismatches: {type: integer}
        first_mismatch: {type: [integer, 'null'], description: A flat index.}
        max_absolute: {$ref: '#/components/schemas/ComparedGap'}
        max_relative: {$ref: '#/components/schemas/ComparedGap'}
    ComparedType:
      type: [object, 'null']
      description: Null if that version lacks the output.
      required: [datatype, shape]
      properties:
        datatype: {$ref: '#/components/schemas/ElementType'}
        shape: {$ref: '#/components/schemas/Shape'}
    ComparedGap:
      description: The largest gap between two finite elements.
      oneOf: [{type: number}, {const: Infinity}]
