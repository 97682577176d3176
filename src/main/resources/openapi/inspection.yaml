paths:
  /api/inspect:
    post:
      tags: [Inspection]
      operationId: inspectFiles
      summary: Tell what some files hold, and store nothing
      description: It works when operators are unsupported, or a checkpoint has no outputs.
      requestBody: {$ref: '#/components/requestBodies/Upload'}
      responses:
        '200':
          description: What the files hold.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Overview'}
        '400': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '415': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/graph:
    get:
      tags: [Inspection]
      operationId: getGraph
      summary: Get a version's graph
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - name: stage
          in: query
          description: As in the file, as pruned to the outputs, or in the engine's own operators.
          schema: {type: string, enum: [saved, pruned, optimized], default: pruned}
      responses:
        '200':
          description: The graph.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Graph'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/passes:
    get:
      tags: [Inspection]
      operationId: getPasses
      summary: Tell what each pass removed
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200':
          description: The passes, in order.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Passes'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/parameters:
    get:
      tags: [Inspection]
      operationId: getParameters
      summary: List the parameters, with their ranges
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200':
          description: The numbers as stored, before any folding.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Parameters'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/parameter.npy:
    get:
      tags: [Inspection]
      operationId: getParameter
      summary: Download one parameter
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - name: name
          in: query
          required: true
          description: The parameter's name.
          schema: {type: string}
          example: conv2d_0.w_0
      responses:
        '200':
          description: A NumPy file. Bfloat16 comes as its bits, in uint16.
          content:
            application/octet-stream:
              schema: {type: string, format: binary}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/export:
    get:
      tags: [Inspection]
      operationId: exportVersion
      summary: Download the frozen, pruned model
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200':
          description: A zip of files that Paddle loads too.
          content:
            application/zip:
              schema: {type: string, format: binary}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Overview:
      type: object
      required: [format, feeds, fetches, likely_outputs, missing_operators, graph]
      properties:
        format: {type: string, examples: [PIR 4, ProgramDesc 2.6.2]}
        feeds: {type: array, items: {$ref: '#/components/schemas/TypedPort'}}
        fetches: {type: array, items: {$ref: '#/components/schemas/TypedPort'}}
        likely_outputs:
          type: array
          description: Guesses, best first, if the program fetches nothing.
          items: {type: string}
        missing_operators:
          type: array
          description: Those that the outputs need and Paddock lacks.
          items: {type: string}
        graph: {$ref: '#/components/schemas/Graph'}
    Graph:
      type: object
      description: A value is referred to by its position in `values`.
      required: [values, inputs, operators, outputs]
      properties:
        values: {type: array, items: {$ref: '#/components/schemas/GraphValue'}}
        inputs: {type: array, items: {$ref: '#/components/schemas/GraphPort'}}
        operators: {type: array, items: {$ref: '#/components/schemas/GraphOperator'}}
        outputs: {type: array, items: {$ref: '#/components/schemas/GraphPort'}}
    ValueType:
      type: object
      required: [kind, datatype, shape]
      properties:
        kind: {type: string, description: '`tensor`, `list`, `array`, or other words.'}
        datatype:
          oneOf: [{$ref: '#/components/schemas/ElementType'}, {type: 'null'}]
        shape:
          description: Null if even the rank may vary, or if it is not a tensor.
          oneOf: [{$ref: '#/components/schemas/Shape'}, {type: 'null'}]
    GraphValue:
      allOf:
        - $ref: '#/components/schemas/ValueType'
        - type: object
          required: [name, role, inferred, selectable]
          properties:
            name: {type: string, description: Empty for most values of an optimised graph.}
            role: {type: string, enum: [input, parameter, constant, argument, result]}
            inferred: {type: boolean, description: 'Whether the engine worked out the type, rather than read it.'}
            selectable: {type: boolean, description: Whether settings can name it.}
      examples:
        - {name: image, role: input, kind: tensor, datatype: FP32, shape: [-1, 3, 28, 28], inferred: true, selectable: true}
    GraphPort:
      type: object
      required: [name, value]
      properties:
        name: {type: string, description: The name that it is served by.}
        value: {type: integer}
    TypedPort:
      allOf:
        - $ref: '#/components/schemas/GraphPort'
        - $ref: '#/components/schemas/ValueType'
    GraphOperator:
      type: object
      required: [type, inputs, outputs, attributes, blocks, origins]
      properties:
        type: {type: string}
        inputs: {$ref: '#/components/schemas/GraphSlots'}
        outputs: {$ref: '#/components/schemas/GraphSlots'}
        attributes:
          type: object
          description: Lists are cut at 100 elements.
          additionalProperties: true
        blocks: {type: array, items: {$ref: '#/components/schemas/GraphBlock'}}
        origins: {type: array, items: {$ref: '#/components/schemas/SavedOperator'}}
    GraphSlots:
      type: object
      description: The values of each slot, which is a name in a ProgramDesc and otherwise a position.
      additionalProperties: {type: array, items: {type: integer}}
    GraphBlock:
      type: object
      description: A branch, or the body of a loop.
      required: [arguments, operators, results]
      properties:
        arguments: {type: array, items: {type: integer}}
        operators: {type: array, items: {$ref: '#/components/schemas/GraphOperator'}}
        results: {type: array, items: {type: integer}}
    SavedOperator:
      type: object
      description: An operator of your file. Its block and index identify it in all replies.
      required: [type, block, index, layer]
      properties:
        type: {type: string}
        block: {type: integer}
        index: {type: integer}
        layer: {type: string, description: 'The layer that made it, or its first result; may be empty.'}
      examples:
        - {type: conv2d, block: 0, index: 17, layer: /Sequential/Conv2D/}
    Passes:
      type: object
      required: [passes]
      properties:
        passes: {type: array, items: {$ref: '#/components/schemas/Pass'}}
    Pass:
      type: object
      required: [name, operators_left, removed, changed]
      properties:
        name: {type: string, description: "`freezing`, `pruning`, `folding`, then the device's own."}
        operators_left: {type: integer}
        removed: {type: array, items: {$ref: '#/components/schemas/SavedOperator'}}
        changed: {type: array, items: {$ref: '#/components/schemas/SavedOperator'}}
    Parameters:
      type: object
      required: [parameters]
      properties:
        parameters: {type: array, items: {$ref: '#/components/schemas/ParameterSummary'}}
    ParameterSummary:
      type: object
      description: '`min`, `max`, `mean` and `histogram` are of the finite numbers; with none, they are null and empty.'
      required: [name, datatype, shape, used, min, max, mean, non_finite, histogram]
      properties:
        name: {type: string}
        datatype: {$ref: '#/components/schemas/ElementType'}
        shape: {$ref: '#/components/schemas/Shape'}
        used: {type: boolean, description: Whether the outputs need it.}
        min: {type: [number, 'null']}
        max: {type: [number, 'null']}
        mean: {type: [number, 'null']}
        non_finite: {type: integer}
        histogram:
          type: array
          description: Counts in 32 equal steps from `min` to `max`.
          items: {type: integer}
