# The files of this folder are merged, key by key, into the one description that /openapi.json serves.
openapi: 3.1.0
info:
  title: Paddock
  version: set by the server
  description: >-
    A model server for PaddlePaddle. Models are managed under `/api`, where an error is an RFC 9457 problem with a
    stable `code`. Tensors are run under `/v2`, with the Open Inference Protocol, and under `/v1`, as in KServe; there
    an error is `{"error": "cause. remedy"}`.
components:
  parameters:
    ModelName:
      name: name
      in: path
      required: true
      description: The model's name.
      schema: {$ref: '#/components/schemas/Name'}
      example: digits
    VersionNumber:
      name: version
      in: path
      required: true
      description: The version's number, or an alias.
      schema: {type: string, pattern: '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,63}$'}
      example: '1'
  responses:
    Problem:
      description: The request was refused or failed. Branch on `code`.
      headers:
        Retry-After:
          description: With 429 and 503, the seconds to wait before trying again.
          schema: {type: integer}
      content:
        application/problem+json:
          schema: {$ref: '#/components/schemas/Problem'}
  schemas:
    Problem:
      type: object
      required: [type, title, status, code, detail, remedy]
      properties:
        type: {type: string}
        title: {type: string, description: The name of the HTTP status.}
        status: {type: integer}
        code: {type: string, description: 'What went wrong, such as `NOT_FOUND`. A code never changes, but more may come.'}
        detail: {type: string, description: The cause.}
        remedy: {type: string, description: What to do about it.}
      examples:
        - type: about:blank
          title: Not Found
          status: 404
          code: NOT_FOUND
          detail: There is no model 'digit'.
          remedy: List the models with GET /api/models.
    Name:
      type: string
      pattern: '^[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}$'
    ElementType:
      type: string
      description: Complex tensors occur only inside a program.
      enum: [BOOL, UINT8, INT8, INT16, INT32, INT64, FP16, BF16, FP32, FP64, COMPLEX64, COMPLEX128]
    Shape:
      type: array
      description: A size of -1 may vary.
      items: {type: integer, minimum: -1}
    TensorSpec:
      type: object
      required: [name, datatype, shape]
      properties:
        name: {type: string}
        datatype: {$ref: '#/components/schemas/ElementType'}
        shape: {$ref: '#/components/schemas/Shape'}
        lod_levels: {type: integer, description: Present if the tensor is a sequence.}
      examples:
        - {name: image, datatype: FP32, shape: [-1, 3, 28, 28]}
