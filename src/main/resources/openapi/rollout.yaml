paths:
  /api/models:
    get:
      operationId: listModels
      tags: [Models]
      summary: List the models
      responses:
        '200':
          description: Every model, by name.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/ModelList'}
  /api/models/{name}:
    get:
      operationId: getModel
      tags: [Models]
      summary: Describe a model
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200':
          description: The model.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}:
    get:
      operationId: getVersion
      tags: [Models]
      summary: Describe a version, with its files
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200':
          description: The version.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Version'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/versions/{version}/promote:
    post:
      operationId: promoteVersion
      tags: [Rollout]
      summary: Make a version the default
      description: Newer versions become staged, a pin moves to it, and its canary or shadow ends.
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/VersionNumber'
      responses:
        '200':
          description: The version.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Version'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/rollback:
    post:
      operationId: rollBack
      tags: [Rollout]
      summary: Take back the last step of a rollout
      description: Ends the canary if there is one. Otherwise promotes the newest unstaged version before the default, or replies 409 if there is none.
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/pin:
    put:
      operationId: setPin
      tags: [Rollout]
      summary: Pin the default to a version
      description: Later uploads do not take its place.
      parameters:
        - $ref: '#/components/parameters/ModelName'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/VersionChoice'}
            example: {version: 1}
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
    delete:
      operationId: removePin
      tags: [Rollout]
      summary: Let the newest unstaged version answer again
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/aliases/{alias}:
    put:
      operationId: setAlias
      tags: [Rollout]
      summary: Name a version
      description: The alias can stand wherever a version number can.
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/AliasName'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/VersionChoice'}
            example: {version: 1}
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
    delete:
      operationId: removeAlias
      tags: [Rollout]
      summary: Remove an alias
      parameters:
        - $ref: '#/components/parameters/ModelName'
        - $ref: '#/components/parameters/AliasName'
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/canary:
    put:
      operationId: setCanary
      tags: [Rollout]
      summary: Give a version a share of the traffic
      description: It applies to requests that name no version. The default itself is refused with 409.
      parameters:
        - $ref: '#/components/parameters/ModelName'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/Canary'}
            example: {version: 2, weight: 0.1}
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
    delete:
      operationId: removeCanary
      tags: [Rollout]
      summary: End the canary
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/models/{name}/shadow:
    put:
      operationId: setShadow
      tags: [Rollout]
      summary: Compare a version with the live answers
      description: It runs copies of requests that name no version, when there is room. The counts start again. The default itself is refused with 409.
      parameters:
        - $ref: '#/components/parameters/ModelName'
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/ShadowChoice'}
            example: {version: 2, share: 0.5, rtol: 0.001}
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '429': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
    delete:
      operationId: removeShadow
      tags: [Rollout]
      summary: End the shadow
      parameters:
        - $ref: '#/components/parameters/ModelName'
      responses:
        '200':
          description: The model, as it is now.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Model'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
components:
  parameters:
    AliasName:
      {name: alias, in: path, required: true, schema: {type: string, pattern: '^[A-Za-z][\w.-]{0,63}$'}, example: stable}
  schemas:
    ModelList:
      type: object
      required: [models]
      properties:
        models: {type: array, items: {$ref: '#/components/schemas/Model'}}
    Model:
      type: object
      required: [name, default_version, pinned_version, rollback_version, aliases, canary, shadow, unloaded, versions, traffic]
      properties:
        name: {type: string, examples: [digits]}
        default_version: {type: [integer, 'null'], description: It answers requests that name no version.}
        pinned_version: {type: [integer, 'null']}
        rollback_version:
          type: [integer, 'null']
          description: The version that would take all traffic after a rollback, or null if one would be refused.
        aliases: {type: object, additionalProperties: {type: integer}, examples: [{stable: 1}]}
        canary: {oneOf: [{$ref: '#/components/schemas/Canary'}, {type: 'null'}]}
        shadow: {oneOf: [{$ref: '#/components/schemas/Shadow'}, {type: 'null'}]}
        unloaded: {type: boolean, description: It refuses requests until it is loaded again through /v2/repository.}
        versions: {type: array, description: Oldest first., items: {$ref: '#/components/schemas/Version'}}
        traffic: {$ref: '#/components/schemas/Traffic', description: The last minute.}
    Version:
      type: object
      description: What loading finds, from `format` on, is absent until this server has loaded the version once.
      required: [model, version, state, staged, created, size_bytes, settings]
      properties:
        model: {type: string, examples: [digits]}
        version: {type: integer, examples: [1]}
        state:
          type: string
          enum: [ready, idle, loading, unloaded, failed]
          description: An idle version is not in memory, and loads when a request comes. An unloaded one does not.
        staged: {type: boolean}
        created: {type: string, format: date-time}
        size_bytes: {type: integer, description: Of its stored files.}
        settings: {$ref: '#/components/schemas/Settings'}
        error:
          type: object
          description: Why it failed.
          required: [code, detail, remedy]
          properties: {code: {type: string}, detail: {type: string}, remedy: {type: string}}
        traffic: {$ref: '#/components/schemas/Traffic', description: The last minute. Only within a model.}
        files:
          type: array
          description: Only when one version is described.
          items:
            type: object
            required: [name, size_bytes, sha256]
            properties: {name: {type: string}, size_bytes: {type: integer}, sha256: {type: string}}
        format: {type: string, examples: [PIR 4]}
        device: {type: string, examples: [cpu]}
        inputs: {type: array, items: {$ref: '#/components/schemas/TensorSpec'}}
        outputs: {type: array, items: {$ref: '#/components/schemas/TensorSpec'}}
        task: {$ref: '#/components/schemas/Task'}
        memory_bytes: {type: integer, description: What it counts for in the budget of loaded versions.}
        load_ms: {type: number, description: Loading and warming it.}
        warm_up_skipped: {type: string, description: Why no trial run could be made.}
        batching:
          type: object
          required: [batchable]
          properties:
            batchable: {type: boolean}
            reason: {type: string, description: Why its requests run alone.}
        devices: {type: array, items: {type: string}, description: Each device that holds its weights.}
        cpu_operators: {type: array, items: {type: string}, description: 'On a GPU, those that run on the CPU.'}
        notes: {type: array, items: {type: string}, description: 'Such as why it is on the CPU.'}
    VersionChoice:
      type: object
      required: [version]
      additionalProperties: false
      properties:
        version: {type: integer, minimum: 1, maximum: 2147483647}
    Canary:
      type: object
      required: [version, weight]
      additionalProperties: false
      properties:
        version: {type: integer, minimum: 1, maximum: 2147483647}
        weight: {type: number, minimum: 0, maximum: 1}
    ShadowChoice:
      type: object
      required: [version]
      additionalProperties: false
      properties:
        version: {type: integer, minimum: 1, maximum: 2147483647}
        share: {type: number, minimum: 0, maximum: 1, default: 1, description: Of the requests to copy.}
        rtol: {type: number, minimum: 0, default: 0.0001}
        atol: {type: number, minimum: 0, default: 0.00001}
    Shadow:
      type: object
      description: The counts are this server's, since the shadow was set or the server started.
      required: [version, share, rtol, atol, since, compared, differed, failed, dropped, differing_share, max_absolute, last_difference]
      properties:
        version: {type: integer}
        share: {type: number}
        rtol: {type: number}
        atol: {type: number}
        since: {type: string, format: date-time}
        compared: {type: integer, description: Copies that ran to an answer or a refusal.}
        differed: {type: integer, description: Those of them that did not give the live answer.}
        failed: {type: integer, description: Those of the differing that gave no answer at all.}
        dropped: {type: integer, description: Copies for which there was no room.}
        differing_share: {type: [number, 'null']}
        max_absolute: {type: number, description: The largest gap seen between two finite elements.}
        last_difference: {type: [string, 'null']}
