openapi: 3.0.3
info:
  title: taskdump
  version: "1"
  description: >-
    Upload Go, JVM and Kotlin dumps, and get a diagnosis with a link to share.
    Fields may be added to any answer. A server without a token asks for none.
    The read-only token may use every GET but that of the settings.
servers:
  - url: /
security:
  - token: []
paths:
  /api/v1/reports:
    post:
      operationId: createReport
      summary: Analyse an upload and store its report
      description: >-
        The body is one file of any kind that `taskdump analyze` reads, archives included, whatever
        its Content-Type says; or it is a multipart form of such files. The upload itself is not kept.
        It may have a Content-Encoding of gzip or zstd. `taskdump upload` sends a report that it has made instead.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/incident"
        - $ref: "#/components/parameters/release"
        - name: name
          in: query
          description: What the report calls a raw body.
          schema: {type: string, default: upload, maxLength: 4096}
        - name: settings
          in: query
          description: For a body that is a report, the `digest` of the settings with which it was made.
          schema: {type: string}
        - name: Idempotency-Key
          in: header
          description: An upload that comes again with the same key, files and tags gets the first one's report.
          schema: {type: string, maxLength: 200}
      requestBody:
        required: true
        content:
          "*/*":
            schema: {type: string, format: binary}
          application/vnd.taskdump.report:
            schema:
              description: A report with its stacks and tasks, as `taskdump upload` encodes it. The server validates it.
              type: string
              format: binary
          multipart/form-data:
            schema:
              type: object
              properties:
                service: {type: string, maxLength: 200}
                incident: {type: string, maxLength: 200}
                release: {type: string, maxLength: 200}
                file:
                  description: >-
                    Any other field is a file too. Folders in a file's name tell processes apart.
                    In a part's Content-Disposition, `folder="NAME"` groups the file as if it lay in that folder,
                    and `found=true` says that it was found in a folder, not named by the user.
                  type: array
                  items: {type: string, format: binary}
      responses:
        "201":
          description: The report is on disk.
          headers:
            Location:
              description: The link to the report's page.
              required: true
              schema: {type: string}
            Idempotent-Replayed:
              description: Present if an earlier request made the report.
              schema: {type: boolean}
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Item"
                  - type: object
                    required: [problems]
                    properties:
                      problems:
                        description: The inputs that were not read whole.
                        type: array
                        items: {$ref: "#/components/schemas/Input"}
            text/plain:
              schema: {$ref: "#/components/schemas/Text"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "408":
          description: The client stalled.
          content: &failure
            application/json:
              schema: {$ref: "#/components/schemas/Failure"}
            text/plain:
              schema: {type: string}
        "409":
          description: The Idempotency-Key was used for other files or tags, or was cancelled.
          content: *failure
        "412":
          description: The report was not made with the settings that the server has now.
          content: *failure
        "413":
          description: The upload is past the limit on size, memory or time.
          content: *failure
        "415":
          description: The Content-Encoding is neither gzip nor zstd.
          content: *failure
        "422":
          description: The upload holds no dump. The error says why.
          content: *failure
        "429": {$ref: "#/components/responses/Busy"}
        "503": {$ref: "#/components/responses/Busy"}
        "507": {$ref: "#/components/responses/DiskFull"}
    get:
      operationId: listReports
      summary: List reports, the newest first
      description: A report is listed if it matches every filter that is given.
      parameters:
        - $ref: "#/components/parameters/service"
        - $ref: "#/components/parameters/incident"
        - $ref: "#/components/parameters/release"
        - name: tag
          in: query
          description: Each word of this is part of one of the report's tags, in any case.
          schema: {type: string, maxLength: 200}
        - name: from
          in: query
          description: It was uploaded on this day (UTC) or at this time (RFC 3339), or later.
          schema: {type: string, example: "2027-01-31"}
        - name: to
          in: query
          description: It was uploaded on this day or at this time, or earlier.
          schema: {type: string, example: "2027-01-31T15:04:05Z"}
        - name: kind
          in: query
          description: A finding has this kind.
          schema: {$ref: "#/components/schemas/Kind"}
        - name: finding
          in: query
          description: A finding has this id, and the kind if that is given too.
          schema: {type: string}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 200, default: 50}
        - name: cursor
          in: query
          description: The value of `next` in the page before.
          schema: {type: string}
      responses:
        "200":
          description: One page.
          content:
            application/json:
              schema:
                type: object
                required: [reports]
                properties:
                  reports:
                    type: array
                    items: {$ref: "#/components/schemas/Item"}
                  next: {type: string, description: Absent on the last page.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /api/v1/reports/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getReport
      summary: Get a report
      responses:
        "200":
          description: The report, as `taskdump analyze` prints it.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Report"}
            text/plain:
              schema: {$ref: "#/components/schemas/Text"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
    delete:
      operationId: deleteReport
      summary: Delete a report and overwrite its bytes
      responses:
        "204": {description: "It is gone. If a backup is reading the database, its bytes are overwritten once that ends."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "507": {$ref: "#/components/responses/DiskFull"}
  /api/v1/uploads/{key}:
    delete:
      operationId: cancelUpload
      summary: Cancel the upload that has this Idempotency-Key
      description: Its report is deleted if it is stored already. For an hour, an upload with the key is refused.
      parameters:
        - {name: key, in: path, required: true, schema: {type: string}}
      responses:
        "204": {description: Nothing of it is stored.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "507": {$ref: "#/components/responses/DiskFull"}
  /api/v1/findings/{id}:
    parameters:
      - $ref: "#/components/parameters/id"
    get:
      operationId: getFindingHistory
      summary: Say when and in which services a finding was seen
      responses:
        "200":
          description: Its past in the reports that are stored. Times are those of the uploads.
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Span"
                  - type: object
                    required: [finding, services]
                    properties:
                      finding: {$ref: "#/components/schemas/Finding"}
                      services:
                        type: array
                        items:
                          allOf:
                            - $ref: "#/components/schemas/Span"
                            - type: object
                              required: [service]
                              properties:
                                service: {type: string, description: Empty for uploads with no tag.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
  /api/v1/history:
    get:
      operationId: getHistory
      summary: Say which faults are new, worse, steady or fixed
      description: >-
        It is `history` of a merged report, whose JSON Schema describes every field, made of the newest 2,000
        reports of each service. Times are those of the dumps, or of the uploads if the dumps give none.
      parameters:
        - $ref: "#/components/parameters/service"
      responses:
        "200":
          description: One entry for each warning or critical fault and service, new ones first and fixed ones last.
          content:
            application/json:
              schema:
                type: object
                required: [faults]
                properties:
                  faults:
                    type: array
                    items: {$ref: "#/components/schemas/Fault"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /api/v1/settings:
    get:
      operationId: getSettings
      summary: Say how a client must analyse, if it sends a report
      responses:
        "200":
          description: The server's --catalog, --app and --redact.
          content:
            application/json:
              schema:
                type: object
                required: [schema, redact, digest]
                properties:
                  schema: {type: integer, description: Of the reports that it takes.}
                  catalogs:
                    type: array
                    items:
                      type: object
                      required: [yaml]
                      properties:
                        yaml: {type: string, format: byte}
                  app: {type: array, items: {type: string}}
                  redact: {type: boolean}
                  digest: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /api/v1/openapi.yaml:
    get:
      operationId: getDescription
      summary: Get this description
      responses:
        "200":
          description: This document.
          content:
            application/yaml: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
  /healthz:
    get:
      operationId: getHealth
      summary: Check that the store can be read, and is not damaged
      security: []
      responses:
        "200":
          description: It is sound, as far as it has been read.
          content:
            text/plain:
              schema: {type: string}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Busy"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Get metrics for Prometheus
      responses:
        "200":
          description: The text exposition format.
          content:
            text/plain:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "429": {$ref: "#/components/responses/Busy"}
        "403": {$ref: "#/components/responses/Forbidden"}
components:
  securitySchemes:
    token:
      type: http
      scheme: bearer
      description: The server's TASKDUMP_TOKEN, which allows everything, or its read-only TASKDUMP_READ_TOKEN.
  parameters:
    id:
      name: id
      in: path
      required: true
      schema: {type: string}
    service:
      name: service
      in: query
      description: The tag for the service that the dump is of.
      schema: {type: string, maxLength: 200}
    incident:
      name: incident
      in: query
      description: The tag for the incident that it belongs to.
      schema: {type: string, maxLength: 200}
    release:
      name: release
      in: query
      description: The tag for the release that the service was running. An upload without it gets the build's own, if its dumps name one.
      schema: {type: string, maxLength: 200}
  responses:
    BadRequest:
      description: A parameter or the body is malformed, the body is cut short, or the report in it is invalid.
      content: *failure
    Unauthorized:
      description: The token is missing or wrong. A browser gets the sign-in page.
      headers:
        WWW-Authenticate:
          required: true
          schema: {type: string}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Failure"}
        text/plain:
          schema: {type: string}
        text/html: {}
    Forbidden:
      description: The token is read-only and this needs the other; or the Origin is foreign; or, on a server without a token, the Host is.
      content: *failure
    NotFound:
      description: Nothing is stored under this id.
      content: *failure
    Busy:
      description: The server cannot do it now.
      headers:
        Retry-After:
          description: Seconds.
          required: true
          schema: {type: integer}
      content: *failure
    DiskFull:
      description: The disk is full. Earlier reports are safe.
      content: *failure
  schemas:
    Failure:
      type: object
      required: [error]
      properties:
        error: {type: string}
    Text:
      description: The text report. Its last line is the link.
      type: string
    Kind:
      type: string
      enum: [blocking, contention, crash, deadlock, leak, pinning, saturation, spin]
    Item:
      type: object
      required: [id, url, created, service, incident, release, name, runtime, processes, tasks, incomplete, finding_count, findings]
      properties:
        id: {type: string}
        url: {type: string, description: The link to the report's page.}
        created: {type: string, format: date-time}
        service: {type: string}
        incident: {type: string}
        release: {type: string}
        name: {type: string, description: Of the first process.}
        runtime: {type: string, description: Of the first process.}
        processes: {type: integer}
        tasks: {type: integer}
        incomplete: {type: boolean, description: An input could not be read whole.}
        finding_count: {type: integer}
        findings:
          description: The top findings, root cause first.
          type: array
          maxItems: 5
          items: {$ref: "#/components/schemas/Finding"}
    Finding:
      type: object
      required: [id, kind, severity, title, tasks, site]
      properties:
        id: {type: string, description: "The same for the same fault in another dump, process or build."}
        kind: {$ref: "#/components/schemas/Kind"}
        severity: {type: string, enum: [critical, warning, info]}
        title: {type: string}
        tasks: {type: integer}
        site:
          type: object
          required: [function, file, line]
          properties:
            function: {type: string}
            file: {type: string}
            line: {type: integer}
    Input:
      type: object
      required: [path, format, status, message]
      properties:
        path: {type: string}
        format: {type: string}
        status: {type: string, enum: [ok, partial, skipped, failed]}
        message: {type: string}
    Report:
      description: The main fields. The report's own JSON Schema has them all.
      type: object
      required: [schema, inputs, processes, findings]
      properties:
        schema: {type: integer}
        inputs:
          type: array
          items: {$ref: "#/components/schemas/Input"}
        processes:
          type: array
          items:
            type: object
            required: [name, tasks]
            properties:
              name: {type: string}
              tasks: {type: integer}
        findings:
          type: array
          items: {$ref: "#/components/schemas/Finding"}
    Fault:
      type: object
      required: [id, service, change, kind, severity, title, site, report, first_seen, last_seen, now, days]
      properties:
        id: {type: string}
        service: {type: string, description: Empty for uploads with no tag.}
        change: {type: string, enum: [new, worse, steady, unconfirmed, fixed]}
        kind: {$ref: "#/components/schemas/Kind"}
        severity: {type: string, enum: [critical, warning]}
        title: {type: string}
        site: {type: object}
        report: {type: string, description: The id of the last report with it.}
        over_days: {type: boolean, description: "It is a leak that only several days together show, so that report has no such finding."}
        first_seen: {type: string, format: date-time}
        last_seen: {type: string, format: date-time}
        first_release: {type: string}
        may_be_older: {type: boolean}
        back: {type: boolean}
        before: {$ref: "#/components/schemas/Count"}
        now: {$ref: "#/components/schemas/Count"}
        days:
          type: array
          items: {$ref: "#/components/schemas/Count"}
        fix: {type: object, description: "If it is fixed: `since`, `release` and `instances`."}
        doubt: {type: object, description: "If it is unconfirmed: `reason` and `text`."}
    Count:
      type: object
      required: [day, instances, of, tasks]
      properties:
        day: {type: string, format: date}
        instances: {type: integer, description: That had it.}
        of: {type: integer, description: The service's instances that were dumped.}
        tasks: {type: integer, description: The mean of those that had it.}
        severity: {type: string}
        unchecked: {type: boolean, description: "None had it, but none could have shown it."}
    Span:
      type: object
      required: [reports, first_seen, last_seen]
      properties:
        reports: {type: integer}
        first_seen: {$ref: "#/components/schemas/Seen"}
        last_seen: {$ref: "#/components/schemas/Seen"}
    Seen:
      type: object
      required: [report, time]
      properties:
        report: {type: string, description: The report's id.}
        time: {type: string, format: date-time}
        release: {type: string}
