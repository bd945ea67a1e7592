openapi: 3.1.0
info:
  title: Fencegate
  version: 0.1.0
  description: Leases with fencing tokens, and files that refuse older tokens. api.md has the rules and limits.
  license: {name: Apache-2.0, identifier: Apache-2.0}
servers:
  - url: http://127.0.0.1:7400
security:
  - apiKey: []
  - {}

paths:
  /v1/leases:
    post:
      operationId: acquire
      summary: Take a lease on all of the names.
      parameters:
        - name: Idempotency-Key
          in: header
          description: Random, and as good as the token. A repeat gets the same lease or place in the queue.
          schema: {type: string, minLength: 32}
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Acquire"}}}
      responses:
        "201": {$ref: "#/components/responses/Lease"}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listLeases
      summary: List leases and waiters, without secrets.
      parameters:
        - {name: prefix, in: query, description: Those with a name that starts so., schema: {type: string}}
        - {name: covers, in: query, description: Those on this path or a folder above it., schema: {type: string}}
        - {name: number, in: query, description: The lease with this number., schema: {type: integer, format: int64}}
        - $ref: "#/components/parameters/Overlapping"
        - $ref: "#/components/parameters/Containing"
        - {name: waiters, in: query, description: Whether waiters are listed too., schema: {type: boolean, default: true}}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/LeaseListing"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/renew:
    post:
      operationId: renew
      summary: Start the lease's time anew.
      parameters: [$ref: "#/components/parameters/Token"]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Renew"}}}
      responses:
        "200": {$ref: "#/components/responses/Lease"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/release:
    post:
      operationId: release
      summary: End the lease.
      parameters: [$ref: "#/components/parameters/Token"]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Release"}}}
      responses:
        "204": {description: Released.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/batch:
    post:
      operationId: batch
      summary: Acquire without waiting, renew and release, in order and in one request. If one call is invalid or forbidden, none is run.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/LeaseBatch"}}}
      responses:
        "200":
          description: One result for each call.
          content: {application/json: {schema: {$ref: "#/components/schemas/BatchResults"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/check:
    post:
      operationId: check
      summary: Ask whether the lease is live, and covers a path.
      parameters: [$ref: "#/components/parameters/OptionalToken", $ref: "#/components/parameters/LeaseDigest"]
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/Check"}}}
      responses:
        "200": {$ref: "#/components/responses/Lease"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/revoke:
    post:
      operationId: revoke
      summary: End someone's lease or all of an API key's, or free names that are kept. Needs the admin role.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Revoke"}}}
      responses:
        "200":
          description: The key's leases were revoked, as far as the caller's prefixes hold their names.
          content: {application/json: {schema: {$ref: "#/components/schemas/Revoked"}}}
        "204": {description: The lease with that number was revoked.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/store:
    get:
      operationId: leaseStore
      summary: For gateways, which set of leases this is. Needs an admin without prefixes.
      responses:
        "200":
          description: The lease store.
          content: {application/json: {schema: {$ref: "#/components/schemas/LeaseStoreInfo"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/leases/floor:
    post:
      operationId: floor
      summary: Issue only higher numbers from now on. The floor is at most 9,000,000,000,000,000. Needs the admin role.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Floor"}}}
      responses:
        "204": {description: Set.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/queue:
    get:
      operationId: listQueue
      summary: List waiters in the order of their arrival, each with its place and who is in its way.
      parameters:
        - $ref: "#/components/parameters/Overlapping"
        - $ref: "#/components/parameters/Containing"
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, description: A page has 25 at most., schema: {type: integer, minimum: 1}}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/QueueListing"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/overview:
    get:
      operationId: overview
      summary: Totals, the waits and refusals of the last 15 minutes, the longest holders and the most contended names.
      responses:
        "200":
          description: The overview.
          content: {application/json: {schema: {$ref: "#/components/schemas/Overview"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/intents:
    get:
      operationId: listEndedIntents
      summary: For gateways, the intents that ended leases have left. Needs an admin key without prefixes, as all calls on intents do.
      parameters:
        - {name: prefix, in: query, schema: {type: string}}
        - $ref: "#/components/parameters/Cursor"
      responses:
        "200":
          description: One page, which may be empty although it has a cursor.
          content: {application/json: {schema: {$ref: "#/components/schemas/Intents"}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: recordIntent
      summary: For gateways, the last check before a commit. It records the intent if the lease is live and may change the path.
      parameters: [$ref: "#/components/parameters/OptionalToken", $ref: "#/components/parameters/LeaseDigest"]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Intent"}}}
      responses:
        "204": {description: Recorded.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/intents/clear:
    post:
      operationId: clearIntents
      summary: For gateways, to remove the intents of changes that can have no further effect.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Intents"}}}
      responses:
        "204": {description: Cleared.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/events:
    get:
      operationId: listEvents
      summary: Recent grants, endings and refused writes, newest first. 100 by default.
      parameters:
        - $ref: "#/components/parameters/Overlapping"
        - $ref: "#/components/parameters/Containing"
        - {name: incidents, in: query, description: "Only refused writes and leases that ended without a release, which are kept longer.", schema: {type: boolean}}
        - {name: until, in: query, description: Leave later ones out., schema: {$ref: "#/components/schemas/Time"}}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: The events.
          content:
            application/json:
              schema:
                type: object
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  cursor: {type: string}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: noteRefusal
      summary: For gateways, to add a refused write to the history. Needs the admin role.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Refusal"}}}
      responses:
        "204": {description: Noted.}
        default: {$ref: "#/components/responses/Problem"}

  /v1/files:
    get:
      operationId: listFiles
      summary: List files in the byte order of their paths. With a token, the lease's folders are settled first.
      parameters:
        - $ref: "#/components/parameters/OptionalToken"
        - {name: prefix, in: query, schema: {type: string}}
        - {name: delimiter, in: query, description: Give what lies below a further slash as one folder., schema: {const: /}}
        - {name: markers, in: query, description: "List the marker of a folder too, as the file FOLDER/.fencegate-folder.", schema: {type: boolean}}
        - $ref: "#/components/parameters/Cursor"
        - $ref: "#/components/parameters/Limit"
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/FileListing"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/updates/{path}:
    parameters: [$ref: "#/components/parameters/Path"]
    post:
      operationId: lockAndRead
      summary: Lock the path without waiting, and read it. The token comes in the header Fencing-Token. Only where one process is both lock service and gateway.
      parameters:
        - {name: Idempotency-Key, in: header, description: As for an acquire., schema: {type: string, minLength: 32}}
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/BeginUpdate"}}}
      responses:
        "200": {$ref: "#/components/responses/File"}
        "202": {description: "Locked. The file has more than 256 KiB, so GET it with the token."}
        "204": {description: Locked. There is no file.}
        default: {$ref: "#/components/responses/Problem"}
    put:
      operationId: writeAndRelease
      summary: As a PUT of the file, with the same headers. After a success the lease is released, which the header Fencegate-Released confirms.
      parameters: [$ref: "#/components/parameters/Token", $ref: "#/components/parameters/IdempotencyKey"]
      requestBody: {$ref: "#/components/requestBodies/Bytes"}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "201": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/files/{path}:
    parameters:
      - $ref: "#/components/parameters/Path"
      - {name: If-Match, in: header, schema: {type: string}}
      - {name: If-None-Match, in: header, schema: {type: string}}
    get:
      operationId: read
      summary: Read a file. With a token, this first raises the fence, even if there is no file.
      parameters:
        - $ref: "#/components/parameters/OptionalToken"
        - {name: Range, in: header, schema: {type: string}}
        - {name: If-Range, in: header, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/File"}
        "206": {$ref: "#/components/responses/File"}
        "304": {description: Not modified.}
        default: {$ref: "#/components/responses/Problem"}
    head:
      operationId: stat
      summary: As GET, without the bytes.
      parameters: [$ref: "#/components/parameters/OptionalToken"]
      responses:
        "200": {description: The file exists.}
        default: {description: The code is in Fencegate-Problem and the message in Fencegate-Detail.}
    put:
      operationId: write
      summary: Replace or create a file.
      description: >-
        Each header Fencegate-Meta-NAME sets an entry of the file's metadata. Attributes that are not sent stay as they
        were, except for the Content-Encoding, and an empty value removes one. Edits take the same headers.
      parameters:
        - $ref: "#/components/parameters/Token"
        - $ref: "#/components/parameters/IdempotencyKey"
        - {name: Cache-Control, in: header, schema: {type: string}}
        - {name: Content-Disposition, in: header, schema: {type: string}}
        - {name: Content-Language, in: header, schema: {type: string}}
        - $ref: "#/components/parameters/ContentMd5"
        - $ref: "#/components/parameters/ContentDigest"
      requestBody: {$ref: "#/components/requestBodies/Bytes"}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "201": {$ref: "#/components/responses/Written"}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: delete
      summary: Delete a file. Its fence stays.
      parameters: [$ref: "#/components/parameters/Token"]
      responses:
        "204": {description: There is no file now.}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: appendOrCopy
      summary: Append to a file, or replace it with a copy of another or with an old version. Each creates the file if there is none.
      description: Give one of append, copyFrom and restoreVersion. The last two need a token and have no body. For an append without a token, the gateway takes the lease.
      parameters:
        - {name: append, in: query, allowEmptyValue: true, schema: {type: string}}
        - {name: copyFrom, in: query, description: The path of the source., schema: {type: string}}
        - {name: restoreVersion, in: query, description: A version from the file's history., schema: {type: string}}
        - $ref: "#/components/parameters/ContentMd5"
        - $ref: "#/components/parameters/ContentDigest"
        - $ref: "#/components/parameters/OptionalToken"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/EditMark"
      requestBody: {$ref: "#/components/requestBodies/Bytes"}
      responses:
        "200": {$ref: "#/components/responses/Written"}
        "201": {$ref: "#/components/responses/Written"}
        "202": {$ref: "#/components/responses/HeldBack"}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: patch
      summary: Edit a JSON file. Without a token, the gateway takes the lease.
      parameters:
        - $ref: "#/components/parameters/OptionalToken"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/EditMark"
      requestBody:
        required: true
        content:
          application/merge-patch+json: {}
          application/json-patch+json: {schema: {type: array, maxItems: 1000, items: {type: object}}}
          application/json: {schema: {type: [object, array]}}
      responses:
        "200":
          description: The document as this edit left it.
          content: {application/json: {}}
        "202": {$ref: "#/components/responses/HeldBack"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/edits/{path}:
    parameters: [$ref: "#/components/parameters/Path"]
    post:
      operationId: editTogether
      summary: Several edits of one path, under the gateway's own lease. If one is invalid, none is applied.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/EditGroup"}}}
      responses:
        "200":
          description: One result for each edit.
          content: {application/json: {schema: {$ref: "#/components/schemas/EditResults"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/fences/{path}:
    parameters: [$ref: "#/components/parameters/Path"]
    get:
      operationId: fence
      summary: The newest token that has touched the path.
      responses:
        "200":
          description: The fence.
          content: {application/json: {schema: {$ref: "#/components/schemas/FenceInfo"}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/history/{path}:
    parameters: [$ref: "#/components/parameters/Path"]
    get:
      operationId: history
      summary: Who changed the file and when, newest first. On a versioned bucket, a page of all its versions.
      parameters:
        - $ref: "#/components/parameters/Cursor"
        - {name: limit, in: query, description: Versions on a page., schema: {type: integer, minimum: 1, maximum: 100, default: 20}}
      responses:
        "200":
          description: One page.
          content: {application/json: {schema: {$ref: "#/components/schemas/FileHistory"}}}
        default: {$ref: "#/components/responses/Problem"}

  /v1/whoami:
    get:
      operationId: whoami
      summary: The API key of the request.
      responses:
        "200":
          description: Its name and its rights.
          content:
            application/json:
              schema:
                type: object
                properties:
                  name: {type: string}
                  role: {enum: [read, write, admin]}
                  prefixes: {type: array, items: {type: string}, description: None means everything.}
                  keysRequired: {type: boolean, description: False on a server without an auth file.}
        default: {$ref: "#/components/responses/Problem"}
  /v1/s3-credentials:
    post:
      operationId: s3Credentials
      summary: Credentials for the S3 endpoint. With a token they are the lease's, and otherwise the API key's.
      parameters: [$ref: "#/components/parameters/OptionalToken"]
      responses:
        "200":
          description: The credentials.
          content: {application/json: {schema: {$ref: "#/components/schemas/S3Credentials"}}}
        default: {$ref: "#/components/responses/Problem"}

  /health/live:
    get:
      operationId: live
      responses:
        "200": {description: The process runs.}
    head:
      operationId: liveWithoutBody
      responses:
        "200": {description: The process runs.}
  /health/ready:
    parameters:
      - {name: check, in: query, description: Look at this one only., schema: {enum: [locks, storage]}}
    get:
      operationId: ready
      responses:
        "200": {description: Ready.}
        "503": {description: "A store is down, or the server is stopping. The body says which."}
    head:
      operationId: readyWithoutBody
      responses:
        "200": {description: Ready.}
        "503": {description: Not ready.}
  /metrics:
    get:
      operationId: metrics
      responses:
        "200": {description: Prometheus text.}
  /:
    get:
      operationId: dashboard
      responses:
        "200": {description: The dashboard.}

components:
  securitySchemes:
    apiKey: {type: http, scheme: bearer}
  parameters:
    Path: {name: path, in: path, required: true, description: Percent-encoded UTF-8. It may hold slashes., schema: {type: string}}
    Token: {name: Fencing-Token, in: header, required: true, schema: {type: string}}
    OptionalToken: {name: Fencing-Token, in: header, schema: {type: string}}
    LeaseDigest: {name: Fencegate-Lease-Digest, in: header, description: "For gateways, NUMBER.DIGEST in place of the token. Needs an admin key without prefixes.", schema: {type: string}}
    IdempotencyKey: {name: Idempotency-Key, in: header, description: Makes a repeat of the request harmless., schema: {type: string}}
    EditMark: {name: Fencegate-Edit-Mark, in: header, description: "With an Idempotency-Key, the mark of an earlier answer, or 0.", schema: {type: integer, format: int64, minimum: -1}}
    ContentMd5: {name: Content-MD5, in: header, description: In base64. Checked before the commit., schema: {type: string}}
    ContentDigest: {name: Content-Digest, in: header, description: "As in sha-256=:BASE64:. Checked before the commit.", schema: {type: string}}
    Overlapping: {name: path, in: query, description: Those of this name and of the names above and below it., schema: {type: string}}
    Containing: {name: contains, in: query, description: "Those with this text anywhere in a name, in any case.", schema: {type: string}}
    Cursor: {name: cursor, in: query, description: From the previous page., schema: {type: string}}
    Limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000}}
  requestBodies:
    Bytes:
      content: {"*/*": {}}
  responses:
    Lease:
      description: The lease, with its token.
      content: {application/json: {schema: {$ref: "#/components/schemas/LeaseInfo"}}}
    HeldBack:
      description: The edit was not applied now, because the path has forgotten a key since its mark.
      headers:
        Fencegate-Edit-Mark: {schema: {type: integer, format: int64}}
    File:
      description: The bytes, with their content headers and a header Fencegate-Meta-NAME for each entry of metadata.
      headers:
        ETag: {schema: {type: string}}
        Fencegate-Writer-Key: {description: The name of the API key that wrote this version., schema: {type: string}}
        Fencegate-Writer-Owner: {description: Percent-encoded., schema: {type: string}}
        Fencegate-Writer-Number: {schema: {$ref: "#/components/schemas/Number"}}
        Fencegate-Writer-Time: {schema: {$ref: "#/components/schemas/Time"}}
        Fencegate-Source: {description: Present if the replica store answered., schema: {const: replica}}
      content: {"*/*": {}}
    Written:
      description: The write applied, and is durable.
      headers:
        ETag: {schema: {type: string}}
    Problem:
      description: A failure. Unless its code is outcome-unknown, no file has changed.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  schemas:
    Names: {type: array, items: {type: string}, description: "Paths, and folders with a final slash."}
    Number: {type: integer, format: int64, maximum: 9007199254740991}
    Time: {type: string, format: date-time}
    Acquire:
      type: object
      required: [names]
      additionalProperties: false
      properties:
        names: {$ref: "#/components/schemas/Names"}
        ttlMs: {type: integer, minimum: 100, maximum: 86400000, default: 30000}
        waitMs: {type: integer, minimum: 0, maximum: 86400000, default: 0}
        maxHoldMs: {type: integer, format: int64, minimum: 100}
        owner: {type: string, description: The name of the API key by default.}
        keepPlace: {type: boolean, default: true, description: "With an Idempotency-Key, keep the place in the queue for two seconds after the wait."}
        mode: {enum: [exclusive, shared], default: exclusive}
        permits: {type: integer, minimum: 1, maximum: 1000, description: Makes each name a semaphore. Leave the mode out.}
    BeginUpdate:
      type: object
      additionalProperties: false
      properties:
        ttlMs: {type: integer, minimum: 100, maximum: 86400000, default: 30000}
        owner: {type: string, description: The name of the API key by default.}
    LeaseBatch:
      type: object
      required: [calls]
      additionalProperties: false
      properties:
        calls: {type: array, minItems: 1, maxItems: 64, items: {$ref: "#/components/schemas/BatchedCall"}}
    BatchedCall:
      type: object
      description: It has exactly one of acquire, renew and release.
      additionalProperties: false
      properties:
        acquire: {$ref: "#/components/schemas/Acquire"}
        idempotencyKey: {type: string, minLength: 32, description: Only with acquire.}
        renew: {type: string, description: The token to renew.}
        ttlMs: {type: integer, minimum: 100, maximum: 86400000, description: Only with renew.}
        release: {type: string, description: The token to release.}
    BatchResults:
      type: object
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/BatchResult"}}
    BatchResult:
      type: object
      description: A release that has succeeded has neither field.
      properties:
        lease: {$ref: "#/components/schemas/LeaseInfo"}
        problem: {$ref: "#/components/schemas/Problem"}
    EditGroup:
      type: object
      required: [edits]
      additionalProperties: false
      properties:
        edits: {type: array, minItems: 1, maxItems: 64, items: {$ref: "#/components/schemas/GroupedEdit"}}
    GroupedEdit:
      type: object
      required: [body, idempotencyKey]
      additionalProperties: false
      properties:
        kind: {type: string, description: Such as append. A patch has none.}
        body: {type: string, description: In base64.}
        contentType: {type: string}
        idempotencyKey: {type: string}
        mark: {type: integer, format: int64}
    EditResults:
      type: object
      properties:
        results: {type: array, items: {$ref: "#/components/schemas/EditResult"}}
    EditResult:
      type: object
      description: An edit that has failed has only a problem.
      properties:
        document: {type: string, description: As a patch has left it.}
        heldBack: {type: boolean}
        mark: {type: integer, format: int64}
        problem: {$ref: "#/components/schemas/Problem"}
    Renew:
      type: object
      additionalProperties: false
      properties:
        ttlMs: {type: integer, minimum: 100, maximum: 86400000}
    Release:
      type: object
      additionalProperties: false
      properties:
        keepForMs: {type: integer, format: int64, minimum: 0, maximum: 2764800000}
        keepNames: {type: array, items: {type: string}, description: Those of the lease's names to keep. All by default.}
    Check:
      type: object
      additionalProperties: false
      properties:
        path: {type: string}
        readOnly: {type: boolean, description: "The asker only reads the path, so the lease need not be exclusive."}
        fence: {type: integer, format: int64, description: "For gateways: refuse with stale-token if this number was never issued."}
    Intent:
      type: object
      required: [path, number, root, id]
      properties:
        path: {type: string}
        number: {$ref: "#/components/schemas/Number"}
        root: {type: string, description: The id of the storage root.}
        id: {type: string}
    Intents:
      type: object
      properties:
        intents: {type: array, items: {$ref: "#/components/schemas/Intent"}}
        cursor: {type: string}
    Mode: {enum: [exclusive, shared, semaphore]}
    Revoke:
      type: object
      description: It has exactly one of its two fields.
      additionalProperties: false
      properties:
        number: {$ref: "#/components/schemas/Number"}
        key: {type: string, description: The name of an API key. It need not exist any more.}
    Revoked:
      type: object
      properties:
        revoked: {type: integer}
    LeaseStoreInfo:
      type: object
      properties:
        id: {type: string, description: It is new after the store has lost its data.}
        place: {type: string, description: "The store and the namespace, for people."}
    Floor:
      type: object
      required: [number]
      additionalProperties: false
      properties:
        number: {$ref: "#/components/schemas/Number"}
        repair: {type: boolean, description: "For gateways: the number is that of a fence, and may be past the limit."}
    LeaseInfo:
      type: object
      properties:
        token: {type: string, description: NUMBER.SECRET. Only in answers to the holder.}
        number: {$ref: "#/components/schemas/Number"}
        names: {$ref: "#/components/schemas/Names"}
        owner: {type: string}
        ttlMs: {type: integer}
        acquiredAt: {$ref: "#/components/schemas/Time"}
        expiresInMs: {type: integer, format: int64}
        kept: {type: boolean, description: "Released with keepForMs, so it only blocks its names."}
        mode: {$ref: "#/components/schemas/Mode"}
        permits: {type: integer}
        unsettled: {type: boolean, description: "Files in its folders may still change, until a gateway has answered a request with its token."}
        key: {type: string, description: The name of the API key that took it.}
    WaiterInfo:
      type: object
      properties:
        ticket: {type: integer, format: int64, description: The lower one came first.}
        names: {$ref: "#/components/schemas/Names"}
        owner: {type: string}
        since: {$ref: "#/components/schemas/Time"}
        mode: {$ref: "#/components/schemas/Mode"}
        permits: {type: integer}
    LeaseListing:
      type: object
      properties:
        leases: {type: array, items: {$ref: "#/components/schemas/LeaseInfo"}}
        waiters: {type: array, items: {$ref: "#/components/schemas/WaiterInfo"}}
        cursor: {type: string}
    Event:
      type: object
      properties:
        at: {$ref: "#/components/schemas/Time"}
        type: {enum: [granted, ended, write-refused]}
        number: {$ref: "#/components/schemas/Number"}
        names: {$ref: "#/components/schemas/Names"}
        owner: {type: string}
        reason: {type: string, description: "released, expired, max-hold or revoked; or the code of a refused write."}
        fence: {$ref: "#/components/schemas/Number"}
        successor: {type: string, description: "For a refused write, the owner of the lease that had taken over."}
        key: {type: string, description: The name of the API key that sent a refused write.}
        waitedMs: {type: integer, format: int64, description: For a grant from the queue.}
        heldMs: {type: integer, format: int64, description: For an ending.}
    Place:
      type: object
      properties:
        waiter: {$ref: "#/components/schemas/WaiterInfo"}
        place: {type: integer, description: One more than the earlier waiters that it conflicts with.}
        holders: {type: array, items: {$ref: "#/components/schemas/LeaseInfo"}, description: Up to three leases in its way.}
        behind: {$ref: "#/components/schemas/WaiterInfo"}
    QueueListing:
      type: object
      properties:
        total: {type: integer}
        places: {type: array, items: {$ref: "#/components/schemas/Place"}}
        cursor: {type: string}
    Minute:
      type: object
      properties:
        at: {$ref: "#/components/schemas/Time"}
        waits: {type: integer, description: Leases that were granted from the queue.}
        waitedMs: {type: integer, format: int64, description: Their waits together.}
        longestWaitMs: {type: integer, format: int64}
        refused: {type: integer, description: Refused writes.}
    Contention:
      type: object
      properties:
        name: {type: string}
        waiting: {type: integer}
        recentWaits: {type: integer, description: Grants from the queue among the last 500 events.}
        longestWaitMs: {type: integer, format: int64}
    Overview:
      type: object
      properties:
        leases: {type: integer, description: "In the whole namespace, as are the waiters and the minutes."}
        waiters: {type: integer}
        minutes: {type: array, items: {$ref: "#/components/schemas/Minute"}, description: "Oldest first, without those in which nothing happened."}
        longestHeld: {type: array, items: {$ref: "#/components/schemas/LeaseInfo"}}
        mostContended: {type: array, items: {$ref: "#/components/schemas/Contention"}}
    Refusal:
      type: object
      required: [path, number, code]
      properties:
        path: {type: string}
        number: {$ref: "#/components/schemas/Number"}
        code: {type: string}
        fence: {$ref: "#/components/schemas/Number"}
        key: {type: string}
        owner: {type: string}
        successor: {type: string}
    WriterInfo:
      type: object
      properties:
        key: {type: string, description: The name of the API key.}
        owner: {type: string}
        number: {$ref: "#/components/schemas/Number"}
        at: {$ref: "#/components/schemas/Time"}
    Change:
      type: object
      properties:
        type: {enum: [write, edit, copy, restore, delete]}
        at: {$ref: "#/components/schemas/Time"}
        writer: {$ref: "#/components/schemas/WriterInfo"}
        otherKeys: {type: array, items: {type: string}, description: Up to five more API keys whose edits shared the commit.}
        size: {type: integer, format: int64}
        version: {type: string, description: Present if it can be restored.}
        unconfirmed: {type: boolean, description: "It was sent to the store, but has not been seen there."}
    FileHistory:
      type: object
      properties:
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
        noVersions: {type: string, description: "Why nothing can be restored, and what that would need."}
        cursor: {type: string}
    Entry:
      type: object
      properties:
        path: {type: string}
        size: {type: integer, format: int64}
        modified: {$ref: "#/components/schemas/Time"}
        writer: {$ref: "#/components/schemas/WriterInfo"}
    FileListing:
      type: object
      properties:
        files: {type: array, items: {$ref: "#/components/schemas/Entry"}}
        folders: {type: array, items: {type: string}, description: "With a delimiter, each with its final slash."}
        skipped: {type: array, items: {type: string}, description: "Links, and names that are no valid paths."}
        cursor: {type: string}
    S3Credentials:
      type: object
      properties:
        endpoint: {type: string, description: The URL under which the request came in.}
        region: {type: string}
        bucket: {type: string}
        prefix: {type: string, description: What the keys of the files start with.}
        accessKeyId: {type: string}
        secretAccessKey: {type: string}
    FenceInfo:
      type: object
      properties:
        number: {$ref: "#/components/schemas/Number"}
        owner: {type: string}
    Problem:
      type: object
      properties:
        title: {type: string}
        status: {type: integer}
        code:
          enum: [bad-request, bad-path, bad-token, bad-digest, unauthorized, forbidden, not-covered, read-only-lease, not-found,
            unknown-route, method-not-allowed, stale-token, lease-ended, lock-held, write-conflict, path-conflict, precondition-failed,
            too-large, range-not-satisfiable, edit-failed, token-required, store-refused, storage-full, damaged,
            internal-error, unavailable, outcome-unknown]
        detail: {type: string, description: "What happened, and what to do."}
        fence: {$ref: "#/components/schemas/Number"}
        holders: {type: array, items: {$ref: "#/components/schemas/LeaseInfo"}}
