# The server adds to every operation the role that it needs, as `x-role`, and the replies 401, 403 and 429 in the
# error form of its path. AccessDescription does that from the table that is enforced.
security:
  - bearer: []
paths:
  /api/access:
    get:
      operationId: getAccess
      tags: [Access]
      summary: Whether a key is needed, and what the caller may do
      description: It needs no key, but refuses a wrong one.
      responses:
        '200':
          description: The caller's standing.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/Access'}
        '401': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
  /api/keys:
    get:
      operationId: listKeys
      tags: [Access]
      summary: List the API keys, revoked ones too
      responses:
        '200':
          description: The keys, oldest first, without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [keys]
                properties:
                  keys: {type: array, items: {$ref: '#/components/schemas/Key'}}
    post:
      operationId: createKey
      tags: [Access]
      summary: Make an API key
      description: In the mode `local`, the key must be an admin's, and every later request needs a key.
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: '#/components/schemas/KeyRequest'}
      responses:
        '201':
          description: The key. Its secret is never shown again.
          content:
            application/json:
              schema: {$ref: '#/components/schemas/NewKey'}
        '400': {$ref: '#/components/responses/Problem'}
        '413': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/keys/{id}:
    delete:
      operationId: revokeKey
      tags: [Access]
      summary: Revoke an API key
      description: The last admin key is refused with 409, unless the settings give another way in.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string, pattern: '^[0-9a-f]{12}$'}, example: 3f9a1c07be52}
      responses:
        '204': {description: 'The key is revoked, or was already.'}
        '400': {$ref: '#/components/responses/Problem'}
        '404': {$ref: '#/components/responses/Problem'}
        '409': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
        '507': {$ref: '#/components/responses/Problem'}
  /api/audit:
    get:
      operationId: listAudit
      tags: [Access]
      summary: Who changed what
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
        - name: before
          in: query
          description: For the next page, the `id` of the last entry seen.
          schema: {type: integer, format: int32}
      responses:
        '200':
          description: The entries of all replicas, newest first.
          content:
            application/json:
              schema:
                type: object
                required: [entries]
                properties:
                  entries: {type: array, items: {$ref: '#/components/schemas/AuditEntry'}}
        '400': {$ref: '#/components/responses/Problem'}
        '503': {$ref: '#/components/responses/Problem'}
components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: >-
        An API key or an OIDC token. Without a valid one the reply is 401 (`UNAUTHENTICATED`); with too low a role, 403
        (`FORBIDDEN`); and past its rate, 429. A server on loopback needs none until its first key is made.
  schemas:
    Role:
      type: string
      description: Each role includes those before it.
      enum: [infer, manage, admin]
    Access:
      type: object
      required: [mode, oidc, caller, role]
      properties:
        mode:
          type: string
          description: >-
            `local` asks for no key until the first is made. `open` never asks, by `paddock.access.open`. `keys` asks
            for a key or a token.
          enum: [local, open, keys]
        oidc: {type: boolean, description: Whether OIDC tokens are taken.}
        caller: {$ref: '#/components/schemas/Caller'}
        role:
          description: Null if the caller may do nothing.
          oneOf: [{$ref: '#/components/schemas/Role'}, {type: 'null'}]
      examples:
        - {mode: keys, oidc: false, caller: 'key:3f9a1c07be52:ci', role: manage}
    Caller:
      type: string
      description: '`key:ID:NAME`, `oidc:SUBJECT`, `admin-key` for the key in the settings, or `anonymous`.'
    KeyRequest:
      type: object
      required: [name, role]
      additionalProperties: false
      properties:
        name: {$ref: '#/components/schemas/Name'}
        role: {$ref: '#/components/schemas/Role'}
        requests_per_second:
          type: [integer, 'null']
          minimum: 1
          maximum: 1000000
          description: On each replica. The default is `paddock.access.requests-per-second`.
      examples:
        - {name: ci, role: manage}
    Key:
      type: object
      required: [id, name, role, requests_per_second, created, created_by, revoked]
      properties:
        id: {type: string, description: 'The secret begins with `pdk_` and this.'}
        name: {type: string}
        role: {$ref: '#/components/schemas/Role'}
        requests_per_second: {type: [integer, 'null']}
        created: {type: string, format: date-time}
        created_by: {$ref: '#/components/schemas/Caller'}
        revoked: {type: [string, 'null'], format: date-time}
    NewKey:
      allOf:
        - $ref: '#/components/schemas/Key'
        - type: object
          required: [secret]
          properties:
            secret: {type: string, description: 'Send it as `Authorization: Bearer SECRET`.'}
    AuditEntry:
      type: object
      required: [id, time, caller, address, action, detail, status, request_id]
      properties:
        id: {type: integer}
        time: {type: string, format: date-time}
        caller: {$ref: '#/components/schemas/Caller'}
        address: {type: string, description: The client's.}
        action: {type: string, description: 'A method and a path, or `gRPC` and a method.'}
        detail: {type: string, description: 'What was made, the body of a PUT, or the model of a gRPC call. It may be empty.'}
        status: {type: integer, description: 'The HTTP status, or the one that matches gRPC''s.'}
        request_id: {type: string}
      examples:
        - id: 7
          time: '2026-03-02T09:14:05.120Z'
          caller: 'key:3f9a1c07be52:ci'
          address: 10.0.3.7
          action: PUT /api/models/digits/pin
          detail: '{"version":2}'
          status: 200
          request_id: 5c1f0a9e7b3d2468
