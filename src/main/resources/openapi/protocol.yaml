paths:
  /v2/health/live:
    get:
      tags: [Open Inference Protocol]
      operationId: serverLive
      summary: Whether the server is up
      responses:
        '200': {$ref: '#/components/responses/Live'}
  /v2/health/ready:
    get:
      tags: [Open Inference Protocol]
      operationId: serverReady
      summary: Whether the server has finished starting
      responses:
        '200': {$ref: '#/components/responses/Readiness'}
        '503': {$ref: '#/components/responses/Readiness'}
  /v2:
    get:
      tags: [Open Inference Protocol]
      operationId: serverMetadata
      summary: The server's name, version and extensions
      responses:
        '200': {$ref: '#/components/responses/ServerMetadata'}
  /v2/models/stats:
    get:
      tags: [Open Inference Protocol]
      operationId: allStatistics
      summary: The statistics of every version that is ready
      responses:
        '200': {$ref: '#/components/responses/Statistics'}
  /v2/models/{name}:
    get:
      tags: [Open Inference Protocol]
      operationId: modelMetadata
      summary: The signature of the default version
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200': {$ref: '#/components/responses/ModelMetadata'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/ready:
    get:
      tags: [Open Inference Protocol]
      operationId: modelReady
      summary: Whether the default version can answer
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200': {$ref: '#/components/responses/Readiness'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/Readiness'}
  /v2/models/{name}/config:
    get:
      tags: [Open Inference Protocol]
      operationId: modelConfig
      summary: The configuration of the default version, in Triton's terms
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200': {$ref: '#/components/responses/ModelConfig'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/stats:
    get:
      tags: [Open Inference Protocol]
      operationId: modelStatistics
      summary: The statistics of a model's versions
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200': {$ref: '#/components/responses/Statistics'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/infer:
    post:
      tags: [Open Inference Protocol]
      operationId: modelInfer
      summary: Run the default version
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/JsonLength'
      requestBody: {$ref: '#/components/requestBodies/Infer'}
      responses:
        '200': {$ref: '#/components/responses/Inferred'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
        '429': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
        '504': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/versions/{version}:
    get:
      tags: [Open Inference Protocol]
      operationId: versionMetadata
      summary: The signature of a version
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200': {$ref: '#/components/responses/ModelMetadata'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/versions/{version}/ready:
    get:
      tags: [Open Inference Protocol]
      operationId: versionReady
      summary: Whether a version can answer
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200': {$ref: '#/components/responses/Readiness'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/Readiness'}
  /v2/models/{name}/versions/{version}/config:
    get:
      tags: [Open Inference Protocol]
      operationId: versionConfig
      summary: The configuration of a version, in Triton's terms
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200': {$ref: '#/components/responses/ModelConfig'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/versions/{version}/stats:
    get:
      tags: [Open Inference Protocol]
      operationId: versionStatistics
      summary: The statistics of a version
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200': {$ref: '#/components/responses/Statistics'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
  /v2/models/{name}/versions/{version}/infer:
    post:
      tags: [Open Inference Protocol]
      operationId: versionInfer
      summary: Run a version
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
        - $ref: '#/components/parameters/JsonLength'
      requestBody: {$ref: '#/components/requestBodies/Infer'}
      responses:
        '200': {$ref: '#/components/responses/Inferred'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
        '429': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
        '504': {$ref: '#/components/responses/ProtocolError'}
  /v2/repository/index:
    post:
      tags: [Open Inference Protocol]
      operationId: repositoryIndex
      summary: List every version and its state
      requestBody: {$ref: '#/components/requestBodies/RepositoryIndex'}
      responses:
        '200': {$ref: '#/components/responses/RepositoryIndex'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
  /v2/repository/models/{name}/load:
    post:
      tags: [Open Inference Protocol]
      operationId: repositoryLoad
      summary: Load a model, or upload a version of it
      parameters:
        - $ref: '#/components/parameters/ModelName'
      requestBody: {$ref: '#/components/requestBodies/RepositoryLoad'}
      responses:
        '200': {$ref: '#/components/responses/Done'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '409': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
        '429': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
        '507': {$ref: '#/components/responses/ProtocolError'}
  /v2/repository/models/{name}/unload:
    post:
      tags: [Open Inference Protocol]
      operationId: repositoryUnload
      summary: Unload a model, and keep its files
      parameters:
        - $ref: '#/components/parameters/ModelName'
      requestBody: {$ref: '#/components/requestBodies/RepositoryUnload'}
      responses:
        '200': {$ref: '#/components/responses/Done'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '409': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
        '507': {$ref: '#/components/responses/ProtocolError'}
  /v1/models:
    get:
      tags: [KServe v1]
      operationId: listModelsV1
      summary: The names of the models
      responses:
        '200': {$ref: '#/components/responses/ModelNames'}
  /v1/models/{name}:
    get:
      tags: [KServe v1]
      operationId: modelReadyV1
      summary: Whether a model can answer
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200': {$ref: '#/components/responses/Readiness'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/Readiness'}
  /v1/models/{name}:predict:
    post:
      tags: [KServe v1]
      operationId: predictV1
      summary: Run the default version on rows
      parameters:
        - $ref: '#/components/parameters/ModelName'
      requestBody: {$ref: '#/components/requestBodies/Instances'}
      responses:
        '200': {$ref: '#/components/responses/V1Predictions'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
        '429': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
        '504': {$ref: '#/components/responses/ProtocolError'}
  /v1/models/{name}:explain:
    post:
      tags: [KServe v1]
      operationId: explainV1
      summary: Attribute each row's top score to its elements
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/ExplainMethod'
        - $ref: '#/components/parameters/ExplainInput'
        - $ref: '#/components/parameters/ExplainOutput'
        - $ref: '#/components/parameters/ExplainClass'
        - $ref: '#/components/parameters/ExplainSteps'
      requestBody: {$ref: '#/components/requestBodies/Instances'}
      responses:
        '200': {$ref: '#/components/responses/Explanations'}
        '400': {$ref: '#/components/responses/ProtocolError'}
        '404': {$ref: '#/components/responses/ProtocolError'}
        '413': {$ref: '#/components/responses/ProtocolError'}
        '415': {$ref: '#/components/responses/ProtocolError'}
        '429': {$ref: '#/components/responses/ProtocolError'}
        '503': {$ref: '#/components/responses/ProtocolError'}
        '504': {$ref: '#/components/responses/ProtocolError'}
components:
  parameters:
    JsonLength:
      name: Inference-Header-Content-Length
      in: header
      description: >-
        With binary tensors, the length in bytes of the JSON that the body begins with. 0 means that the whole body is
        the model's only input.
      schema: {type: integer, minimum: 0}
  requestBodies:
    Infer:
      required: true
      description: '`Content-Type` is ignored. `Content-Encoding` may be `gzip` or `deflate`.'
      content:
        application/json:
          schema: {$ref: '#/components/schemas/InferRequest'}
        application/octet-stream:
          schema: {description: 'The JSON, then the little-endian bytes of each binary input.'}
    Instances:
      required: true
      content:
        application/json:
          schema:
            type: object
            description: Has `instances` or `inputs`. The model's signature gives the datatypes, and the nesting the shapes.
            properties:
              instances:
                type: array
                description: Rows. Each is nested arrays or, for a model with several inputs, an object of them by name.
              inputs:
                type: [array, object]
                description: Rows as in `instances`, or an object of whole tensors by name.
              parameters: {$ref: '#/components/schemas/InferParameters'}
          example: {instances: [[0.5, 1.5], [2, 3]]}
    RepositoryIndex:
      content:
        application/json:
          schema:
            type: object
            properties:
              ready: {type: boolean, description: Lists only the versions that are ready.}
          example: {ready: true}
    RepositoryLoad:
      content:
        application/json:
          schema:
            type: object
            properties:
              parameters:
                type: object
                description: Each `file:<version>/<name>` is a file in base64. Together they become a new version.
                properties:
                  config: {type: string, description: "Triton's model configuration as JSON. It has no effect."}
                patternProperties:
                  '^file:': {type: string, contentEncoding: base64}
                additionalProperties: false
          example: {}
    RepositoryUnload:
      content:
        application/json:
          schema:
            type: object
            properties:
              parameters:
                type: object
                properties:
                  unload_dependents: {type: boolean, description: It has no effect.}
          example: {}
  responses:
    ProtocolError:
      description: The request was refused or failed.
      headers:
        Retry-After:
          description: With 429 and 503, the seconds to wait before trying again.
          schema: {type: integer}
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string, description: 'The cause, then the remedy.'}
          example: {error: "Model 'digits' has no version '7'. Its versions are [1]."}
    Done:
      description: It is done.
      content:
        application/json:
          schema: {type: object}
          example: {}
    Live:
      description: The server is up.
      content:
        application/json:
          schema:
            type: object
            required: [live]
            properties:
              live: {type: boolean}
          example: {live: true}
    Readiness:
      description: The status and `ready` say the same.
      content:
        application/json:
          schema:
            type: object
            required: [ready]
            properties:
              name: {type: string, description: 'The model, if one was asked about.'}
              ready: {type: boolean}
          example: {name: digits, ready: true}
    ServerMetadata:
      description: The server.
      content:
        application/json:
          schema:
            type: object
            required: [name, version, extensions]
            properties:
              name: {type: string}
              version: {type: string}
              extensions: {type: array, items: {type: string}}
          example: {name: paddock, version: 0.1.0, extensions: [binary_tensor_data, classification]}
    ModelMetadata:
      description: The signature. A sequence's offsets are listed as an input of their own.
      content:
        application/json:
          schema:
            type: object
            required: [name, versions, platform, inputs, outputs]
            properties:
              name: {type: string}
              versions: {type: array, items: {type: string}, description: Those that are ready.}
              platform: {type: string}
              inputs: {type: array, items: {$ref: '#/components/schemas/TensorSpec'}}
              outputs: {type: array, items: {$ref: '#/components/schemas/TensorSpec'}}
          example:
            name: digits
            versions: ['1']
            platform: paddle
            inputs: [{name: image, datatype: FP32, shape: [-1, 3, 28, 28]}]
            outputs: [{name: fetch_name_0, datatype: FP32, shape: [-1, 10]}]
    ModelConfig:
      description: A configuration that follows from the model itself.
      content:
        application/json:
          schema:
            type: object
            required: [name, platform, backend, max_batch_size, input, output, instance_group]
            properties:
              name: {type: string}
              platform: {type: string}
              backend: {type: string}
              max_batch_size:
                type: integer
                description: Above 0, every tensor has a batch axis, which its `dims` leave out. It is not a limit.
              input: {type: array, items: {$ref: '#/components/schemas/TensorConfig'}}
              output: {type: array, items: {$ref: '#/components/schemas/TensorConfig'}}
              instance_group:
                type: array
                items:
                  type: object
                  required: [name, count, gpus, kind]
                  properties:
                    name: {type: string}
                    count: {type: integer}
                    gpus: {type: array, items: {type: integer}}
                    kind: {type: string, enum: [KIND_CPU, KIND_GPU]}
              dynamic_batching:
                type: object
                description: Present if requests may be merged.
                properties:
                  max_queue_delay_microseconds: {type: integer}
          example:
            name: digits
            platform: paddle
            backend: paddock
            max_batch_size: 2147483647
            input: [{name: image, data_type: TYPE_FP32, format: FORMAT_NONE, dims: [3, 28, 28], optional: false}]
            output: [{name: fetch_name_0, data_type: TYPE_FP32, dims: [10]}]
            instance_group: [{name: cpu, count: 1, gpus: [], kind: KIND_CPU}]
            dynamic_batching: {max_queue_delay_microseconds: 0}
    Statistics:
      description: Counts since the server started.
      content:
        application/json:
          schema:
            type: object
            required: [model_stats]
            properties:
              model_stats: {type: array, items: {$ref: '#/components/schemas/ProtocolStatistics'}}
    Inferred:
      description: The outputs.
      headers:
        Inference-Header-Content-Length:
          description: With binary outputs, the length in bytes of the JSON that the body begins with.
          schema: {type: integer}
      content:
        application/json:
          schema: {$ref: '#/components/schemas/InferResponse'}
        application/octet-stream:
          schema: {description: 'The JSON, then the little-endian bytes of each binary output.'}
    RepositoryIndex:
      description: The versions.
      content:
        application/json:
          schema:
            type: array
            items:
              type: object
              required: [name, version, state, reason]
              properties:
                name: {type: string}
                version: {type: string}
                state: {type: string, enum: [READY, LOADING, UNAVAILABLE]}
                reason: {type: string, description: Why it is unavailable.}
          example: [{name: digits, version: '1', state: READY, reason: ''}]
    ModelNames:
      description: The models.
      content:
        application/json:
          schema:
            type: object
            required: [models]
            properties:
              models: {type: array, items: {type: string}}
          example: {models: [digits]}
    V1Predictions:
      description: The outputs.
      content:
        application/json:
          schema:
            type: object
            required: [predictions]
            properties:
              predictions:
                description: >-
                  The only output as nested arrays. Several outputs come as an object for each row or, if they do not
                  all have the request's rows, as one object of whole tensors.
          example: {predictions: [[0.1, 0.9], [0.8, 0.2]]}
    Explanations:
      description: What each element did for its row's class.
      content:
        application/json:
          schema:
            type: object
            required: [explanations, classes, scores]
            properties:
              explanations: {description: A number for each element of the first float input.}
              classes: {description: The class that was explained for each row.}
              scores: {description: The output for those classes.}
              baseline_scores: {description: 'With integrated gradients, the same at the baseline.'}
          example: {explanations: [[0.1, 0.3], [0.2, 0.1]], classes: [1, 0], scores: [0.9, 0.8]}
  schemas:
    InferRequest:
      type: object
      required: [inputs]
      properties:
        id: {type: string, description: It is echoed.}
        parameters: {$ref: '#/components/schemas/InferParameters'}
        inputs:
          type: array
          items:
            type: object
            required: [name, datatype, shape]
            properties:
              name: {type: string}
              datatype: {$ref: '#/components/schemas/ElementType'}
              shape: {type: array, maxItems: 32, items: {type: integer, minimum: 0}}
              data:
                type: [array, number, boolean, string]
                description: Row-major, flat or nested. Non-finite numbers are "NaN", "Infinity" and "-Infinity".
              parameters:
                type: object
                properties:
                  binary_data_size: {type: integer, minimum: 0, description: 'In place of `data`, how many bytes it has.'}
        outputs:
          type: array
          description: Left out, all outputs come, in fetch order.
          items:
            type: object
            required: [name]
            properties:
              name: {type: string}
              parameters:
                type: object
                properties:
                  binary_data: {type: boolean, description: Overrides `binary_data_output`.}
                  classification:
                    type: integer
                    minimum: 0
                    description: Gives this many of the highest elements, as `value:index` or `value:index:label`.
      examples:
        - id: first
          inputs: [{name: x, datatype: FP32, shape: [2, 2], data: [[1, 2], [3, 4.5]]}]
    InferParameters:
      type: object
      properties:
        binary_data_output: {type: boolean, description: 'Under `/v2`, makes the outputs binary.'}
        priority: {type: integer, minimum: 0, description: '1 is high, 0 and 2 are normal, and the rest low.'}
        timeout: {type: integer, minimum: 0, description: "In microseconds. It can only shorten the server's limit."}
    InferResponse:
      type: object
      required: [model_name, model_version, outputs]
      properties:
        model_name: {type: string}
        model_version: {type: string}
        id: {type: string}
        outputs:
          type: array
          items:
            type: object
            required: [name, datatype, shape]
            properties:
              name: {type: string}
              datatype:
                anyOf:
                  - $ref: '#/components/schemas/ElementType'
                  - {type: string, const: BYTES, description: For a classification.}
              shape: {type: array, items: {type: integer, minimum: 0}}
              data: {type: array, description: Flat., items: {type: [number, boolean, string]}}
              parameters:
                type: object
                properties:
                  binary_data_size: {type: integer}
      examples:
        - model_name: digits
          model_version: '1'
          outputs: [{name: fetch_name_0, datatype: FP32, shape: [1, 10], data: [0, 0, 0, 0, 0, 0, 0, 1, 0, 0]}]
    TensorConfig:
      type: object
      required: [name, data_type, dims]
      properties:
        name: {type: string}
        data_type: {type: string, description: Such as `TYPE_FP32`.}
        format: {type: string, description: Inputs only.}
        dims: {$ref: '#/components/schemas/Shape'}
        optional: {type: boolean, description: Inputs only. A sequence's offsets may be left out.}
    ProtocolStatistics:
      type: object
      required: [name, version, last_inference, inference_count, execution_count, inference_stats, batch_stats]
      properties:
        name: {type: string}
        version: {type: string}
        last_inference: {type: integer, description: Milliseconds since the epoch.}
        inference_count: {type: integer, description: Rows answered.}
        execution_count: {type: integer, description: Batches run.}
        inference_stats:
          type: object
          required: [success, fail, queue, compute_input, compute_infer, compute_output, cache_hit, cache_miss]
          additionalProperties: {$ref: '#/components/schemas/CountedTime'}
        batch_stats:
          type: array
          items:
            type: object
            required: [batch_size, compute_input, compute_infer, compute_output]
            properties:
              batch_size: {type: integer}
            additionalProperties: {$ref: '#/components/schemas/CountedTime'}
    CountedTime:
      type: object
      required: [count, ns]
      properties:
        count: {type: integer}
        ns: {type: integer}
      examples:
        - {count: 12, ns: 4800000}
