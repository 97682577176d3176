paths:
  /api/devices:
    get:
      operationId: listDevices
      tags: [Monitoring]
      summary: List the devices, with their load and memory
      responses:
        '200':
          description: Every device, the CPU first.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/DeviceList'}
  /api/monitor:
    get:
      operationId: getHistory
      tags: [Monitoring]
      summary: Recent traffic and load
      description: This server's own, from memory. The filters narrow the traffic, and `device` the devices too.
      parameters:
        - name: window
          in: query
          description: Five minutes in steps of 2 seconds, or an hour in steps of 30.
          schema: {type: string, enum: [5m, 1h], default: 5m}
        - {name: model, in: query, schema: {type: string}, example: digits}
        - {name: version, in: query, description: Needs `model`., schema: {type: integer}}
        - {name: device, in: query, schema: {type: string}, example: cpu}
      responses:
        '200':
          description: The history, oldest first. It is shorter than the window just after a start.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/History'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
components:
  schemas:
    Traffic:
      type: object
      description: Requests over some time. A figure is null if nothing was measured.
      required: [requests, requests_per_second, outcomes, p50_ms, p95_ms, p99_ms, queue_ms, compute_ms, batch_size]
      properties:
        requests: {type: integer, examples: [1200]}
        requests_per_second: {type: number, examples: [20]}
        outcomes:
          type: object
          required: [success, refused, overloaded, timeout, error]
          properties:
            success: {type: integer}
            refused: {type: integer, description: The sender's fault.}
            overloaded: {type: integer}
            timeout: {type: integer}
            error: {type: integer}
        p50_ms: {type: [number, 'null'], description: 'Of successful requests, from arrival to outputs.'}
        p95_ms: {type: [number, 'null']}
        p99_ms: {type: [number, 'null']}
        queue_ms: {type: [number, 'null'], description: The mean wait for a worker.}
        compute_ms: {type: [number, 'null'], description: The mean time of a run.}
        batch_size: {type: [number, 'null'], description: The mean number of requests in a run.}
    History:
      type: object
      required: [step_seconds, total, points, models, devices]
      properties:
        step_seconds: {type: number, examples: [2]}
        total: {$ref: '#/components/schemas/Traffic'}
        points:
          type: array
          items:
            allOf:
              - $ref: '#/components/schemas/Traffic'
              - type: object
                required: [time, queued]
                properties:
                  time: {type: integer, description: 'The end of the step, in milliseconds since 1970.'}
                  queued: {type: integer, description: Requests waiting at the end of the step.}
        models:
          type: array
          description: Those with traffic in the window, busiest first.
          items:
            type: object
            required: [name, traffic]
            properties:
              name: {type: string}
              traffic: {$ref: '#/components/schemas/Traffic'}
        devices:
          type: array
          items:
            type: object
            required: [name, points]
            properties:
              name: {type: string, examples: [cpu]}
              points:
                type: array
                items:
                  type: object
                  required: [time, busy_share, queued, memory_used_bytes]
                  properties:
                    time: {type: integer}
                    busy_share: {type: number, minimum: 0, maximum: 1}
                    queued: {type: integer}
                    memory_used_bytes: {type: integer}
    DeviceList:
      type: object
      required: [devices, notes]
      properties:
        devices: {type: array, items: {$ref: '#/components/schemas/Device'}}
        notes: {type: array, items: {type: string}, description: Such as why no GPU is used.}
    Device:
      type: object
      required:
        [name, description, workers, busy_workers, busy_share, queued, queued_bytes, memory_bytes, memory_used_bytes,
         model_bytes, model_budget_bytes, versions]
      properties:
        name: {type: string, examples: [cpu, 'cuda:0']}
        description: {type: string}
        workers: {type: integer}
        busy_workers: {type: integer}
        busy_share: {type: number, minimum: 0, maximum: 1, description: Over the last ten seconds.}
        queued: {type: integer}
        queued_bytes: {type: integer}
        memory_bytes: {type: integer, description: 'For the CPU, the largest that the heap may be.'}
        memory_used_bytes: {type: integer}
        model_bytes: {type: integer, description: Held by loaded versions.}
        model_budget_bytes: {type: integer, description: Past it idle versions are unloaded.}
        versions:
          type: array
          description: Those that are loaded on it.
          items:
            type: object
            required: [model, version, memory_bytes]
            properties: {model: {type: string}, version: {type: integer}, memory_bytes: {type: integer}}
