openapi: 3.1.0
info: {title: Signoff, version: "1", license: {name: MIT, identifier: MIT}}
servers: [{url: /api/v1}]
security: [{token: []}]
paths:
  /me:
    get:
      summary: "Who the token belongs to"
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [name, role], properties: {name: {type: string}, role: {type: string, enum: [viewer, member, approver, admin]}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /openapi.yaml:
    get:
      summary: "This document"
      responses:
        "200": {description: Done, content: {application/yaml: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /threads:
    post:
      summary: "Start a thread"
      requestBody: {content: {application/json: {schema: {type: object, properties: {agent: {type: string}, input: {type: object}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: "List your threads"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/q"}, {$ref: "#/components/parameters/agent"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Thread"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /threads/{id}:
    get:
      summary: "Read a thread"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
        default: {$ref: "#/components/responses/Error"}
    patch:
      summary: "Rename a thread"
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody: {content: {application/json: {schema: {type: object, required: [title], properties: {title: {type: string}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: "Delete a thread"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /threads/{id}/export:
    get:
      summary: "Export a thread"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /threads/import:
    post:
      summary: "Import a thread, which runs nothing"
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Thread"}}}}
        default: {$ref: "#/components/responses/Error"}
  /threads/{id}/messages:
    get:
      summary: "List messages, oldest first"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {type: object, required: [role, text], properties: {role: {type: string}, text: {type: string}}}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: "Send a message"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      requestBody: {content: {application/json: {schema: {type: object, required: [text], properties: {text: {type: string}, mode: {type: string, enum: [chat, plan]}, model: {type: string}, files: {type: array, items: {type: object, required: [name, text], properties: {name: {type: string}, text: {type: string}}}}, ask_reads: {type: boolean}, replace: {type: integer}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /threads/{id}/retry:
    post:
      summary: "Answer the last message again"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {model: {type: string}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs:
    get:
      summary: "List runs, newest first"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/status"}, {$ref: "#/components/parameters/kind"}, {$ref: "#/components/parameters/agent"}, {$ref: "#/components/parameters/q"}, {$ref: "#/components/parameters/from"}, {$ref: "#/components/parameters/to"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Run"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}:
    get:
      summary: "Read a run"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/cancel:
    post:
      summary: "Cancel a run and its children"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/end-review:
    post:
      summary: "End the review of a run's draft, so that its cards open"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/again:
    post:
      summary: "Run a workflow again"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {from: {type: string}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/undo:
    post:
      summary: "Undo a whole run"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /runs/{id}/steps/{step}/undo:
    post:
      summary: "Undo a step"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/step"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /approvals:
    get:
      summary: "List open cards, oldest first"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/kind"}, {$ref: "#/components/parameters/tool"}, {$ref: "#/components/parameters/agent"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Approval"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /approvals/{id}:
    get:
      summary: "Read a card"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Approval"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: "Decide a card"
      parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}]
      requestBody: {content: {application/json: {schema: {type: object, required: [decision, digest], properties: {decision: {type: string, enum: [approve, reject, skip, edit, answer, retry, done, fail]}, digest: {type: string}, args: {type: object}, note: {type: string}, grant: {type: boolean}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /grants:
    get:
      summary: "List the tools that are allowed for a thread"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {type: object, required: [id, thread_id, tool, by, created_at], properties: {id: {type: string}, thread_id: {type: string}, tool: {type: string}, by: {type: string}, created_at: {type: string, format: date-time}}}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /grants/{id}:
    delete:
      summary: "Revoke a grant"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /workflows:
    get:
      summary: "List workflows"
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Workflow"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /workflows/{name}:
    get:
      summary: "Read a workflow"
      parameters: [{$ref: "#/components/parameters/name"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Workflow"}}}}
        default: {$ref: "#/components/responses/Error"}
  /workflows/{name}/runs:
    post:
      summary: "Run a workflow"
      parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/wait"}, {$ref: "#/components/parameters/events"}, {$ref: "#/components/parameters/Idempotency-Key"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {input: {type: object}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}}
        default: {$ref: "#/components/responses/Error"}
  /hooks/workflows/{name}:
    post:
      summary: "Start a workflow from a webhook"
      parameters: [{$ref: "#/components/parameters/name"}, {$ref: "#/components/parameters/Idempotency-Key"}]
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        "202": {description: Stored, content: {application/json: {schema: {type: object, required: [id], properties: {id: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /hooks/alerts:
    post:
      summary: "Take an Alertmanager or Grafana webhook"
      requestBody: {content: {application/json: {schema: {type: object}}}}
      responses:
        "202": {description: Stored}
        default: {$ref: "#/components/responses/Error"}
  /agents:
    get:
      summary: "List agents"
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {type: object}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /models:
    get:
      summary: "List models"
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {type: object, required: [name, default], properties: {name: {type: string}, default: {type: boolean}}}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /skills:
    get:
      summary: "List skills"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next, problems], properties: {items: {type: array, items: {type: object, required: [name, description, source, warnings], properties: {name: {type: string}, description: {type: string}, source: {type: string}, warnings: {type: array, items: {type: string}}}}}, next: {type: string}, problems: {type: array, items: {type: object, required: [path, error], properties: {path: {type: string}, error: {type: string}}}}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /skills/complete:
    get:
      summary: "Complete a /name"
      parameters: [{$ref: "#/components/parameters/q"}, {$ref: "#/components/parameters/agent"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /users:
    post:
      summary: "Add a person"
      requestBody: {content: {application/json: {schema: {type: object, required: [name, role], properties: {name: {type: string}, role: {type: string, enum: [viewer, member, approver, admin]}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: "List people"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/User"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /users/{id}:
    patch:
      summary: "Change a role, or disable a person"
      parameters: [{$ref: "#/components/parameters/id"}]
      requestBody: {content: {application/json: {schema: {type: object, properties: {role: {type: string, enum: [viewer, member, approver, admin]}, disabled: {type: boolean}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}}
        default: {$ref: "#/components/responses/Error"}
  /users/{id}/invitation:
    post:
      summary: "Make an invitation link"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [link], properties: {link: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /tokens:
    post:
      summary: "Make a token"
      requestBody: {content: {application/json: {schema: {type: object, required: [label], properties: {label: {type: string}, kind: {type: string, enum: [personal, hook]}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: "List tokens"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/kind"}, {$ref: "#/components/parameters/owner"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Token"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /tokens/{id}:
    delete:
      summary: "Revoke a token"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Error"}
  /audit:
    get:
      summary: "List audit entries"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/from"}, {$ref: "#/components/parameters/to"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {type: object}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /audit.jsonl:
    get:
      summary: "Export the audit as JSON Lines"
      parameters: [{$ref: "#/components/parameters/from"}, {$ref: "#/components/parameters/to"}]
      responses:
        "200": {description: Done, content: {application/x-ndjson: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /audit.csv:
    get:
      summary: "Export the audit as CSV"
      parameters: [{$ref: "#/components/parameters/from"}, {$ref: "#/components/parameters/to"}]
      responses:
        "200": {description: Done, content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /customers:
    get:
      summary: "List customers"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/q"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Customer"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /customers/import:
    post:
      summary: "Import a CSV file"
      requestBody: {content: {text/csv: {schema: {type: string}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [imported, problems], properties: {imported: {type: integer}, problems: {type: array, items: {}}}}}}}
        default: {$ref: "#/components/responses/Error"}
  /customers/export:
    get:
      summary: "Export the customers"
      responses:
        "200": {description: Done, content: {text/csv: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Error"}
  /incidents:
    get:
      summary: "List incidents"
      parameters: [{$ref: "#/components/parameters/after"}, {$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/status"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {type: object, required: [items, next], properties: {items: {type: array, items: {$ref: "#/components/schemas/Incident"}}, next: {type: string}}}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: "Open an incident"
      requestBody: {content: {application/json: {schema: {type: object, required: [title], properties: {title: {type: string}, description: {type: string}, severity: {type: string}}}}}}
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Incident"}}}}
        default: {$ref: "#/components/responses/Error"}
  /incidents/{id}:
    get:
      summary: "Read an incident"
      parameters: [{$ref: "#/components/parameters/id"}]
      responses:
        "200": {description: Done, content: {application/json: {schema: {$ref: "#/components/schemas/Incident"}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  responses:
    Error: {description: A refusal or a fault, content: {application/json: {schema: {$ref: "#/components/schemas/Error"}}}}
  parameters:
    Idempotency-Key: {name: Idempotency-Key, in: header, schema: {type: string}}
    after: {name: after, in: query, schema: {type: string}, description: The next of the page before}
    agent: {name: agent, in: query, schema: {type: string}}
    events: {name: events, in: query, schema: {type: boolean}, description: Add the journal}
    from: {name: from, in: query, schema: {type: string}, description: A date such as 2027-01-31}
    id: {name: id, in: path, required: true, schema: {type: string}}
    kind: {name: kind, in: query, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    owner: {name: owner, in: query, schema: {type: string}}
    q: {name: q, in: query, schema: {type: string}, description: Text to search for}
    status: {name: status, in: query, schema: {type: string}}
    step: {name: step, in: path, required: true, schema: {type: string}}
    to: {name: to, in: query, schema: {type: string}, description: A date such as 2027-01-31}
    tool: {name: tool, in: query, schema: {type: string}}
    wait: {name: wait, in: query, schema: {type: string}, description: Such as 10s. Answer once the run waits or has ended}
  schemas:
    Error:
      type: object
      required: [error]
      properties:
        error: {type: object, required: [code, message], properties: {code: {type: string}, message: {type: string}}}
    Run:
      type: object
      required: [id, status, output, error, steps, approvals, kind, agent, title, thread_id, owner, origin, created_at]
      properties:
        id: {type: string}
        status: {type: string, enum: [queued, running, waiting, succeeded, failed, cancelled]}
        output: {}
        error: {type: string}
        steps: {type: array, items: {$ref: "#/components/schemas/Step"}}
        approvals: {type: array, items: {$ref: "#/components/schemas/Approval"}}
        kind: {type: string, enum: [chat, plan, workflow, undo]}
        agent: {type: string}
        title: {type: string}
        thread_id: {type: string}
        owner: {type: string}
        origin: {type: string}
        parent_id: {type: string}
        parked: {type: string}
        created_at: {type: string, format: date-time}
        ended_at: {type: string, format: date-time}
        events: {type: array, items: {type: object}}
        result:
          description: Set if the status is succeeded. It is incomplete if a call went wrong and no later call made it good.
          type: string
          enum: [changed, unchanged, incomplete]
        summary: {$ref: "#/components/schemas/Summary"}
    Summary:
      description: What a run that has ended did, as code found it. A list of runs leaves it out.
      type: object
      required: [text, calls]
      properties:
        text: {type: string}
        calls:
          type: array
          items:
            type: object
            required: [run_id, step_id, sentence, fate]
            properties:
              run_id: {type: string}
              step_id: {type: string}
              sentence: {type: string}
              fate: {type: string, enum: [done, undone, failed, denied, expired, unknown, rejected, skipped]}
    Step:
      type: object
      required: [id, tool, args, status, output, error, sentence, undoable]
      properties:
        id: {type: string}
        tool: {type: string}
        args: {}
        status: {type: string, enum: [pending, waiting, running, succeeded, failed, skipped, rejected, unknown]}
        output: {}
        error: {type: string}
        sentence: {type: string}
        undoable: {type: boolean}
        run_id: {type: string}
        approval: {$ref: "#/components/schemas/Approval"}
    Approval:
      type: object
      required: [id, run_id, step_id, kind, status, tool, args, digest, preview, unsourced, sentence, why, irreversible, approvers, votes, grantable]
      properties:
        id: {type: string}
        run_id: {type: string}
        step_id: {type: string}
        kind: {type: string, enum: [call, question, outcome]}
        status: {type: string, enum: [open, ahead, decided, lapsed, withdrawn, expired]}
        tool: {type: string}
        args: {}
        digest: {type: string}
        preview: {type: string}
        unsourced: {type: array, items: {type: string}}
        sentence: {type: string}
        why: {type: string}
        irreversible: {type: boolean}
        approvers: {type: integer}
        votes: {type: array, items: {type: object, required: [by, at], properties: {by: {type: string}, at: {type: string, format: date-time}, note: {type: string}}}}
        grantable: {type: boolean}
        expires_at: {type: string, format: date-time}
        change: {type: string}
        form: {type: object}
        question: {type: object}
        changes: {type: array, items: {type: object, required: [path, was, by], properties: {path: {type: string}, was: {}, by: {type: string}}}}
        left_out: {type: array, items: {type: object}}
        objections: {type: array, items: {type: string}}
        decision: {type: string}
        decided_by: {type: string}
    Thread:
      type: object
      required: [id, title, agent, updated_at]
      properties:
        id: {type: string}
        title: {type: string}
        agent: {type: string}
        updated_at: {type: string, format: date-time}
    Workflow:
      type: object
      required: [name, description, input, webhook]
      properties:
        name: {type: string}
        description: {type: string}
        input: {type: [object, "null"]}
        webhook: {type: boolean}
        next_tick: {type: string, format: date-time}
    User:
      type: object
      required: [id, name, role, disabled, oidc]
      properties:
        id: {type: string}
        name: {type: string}
        role: {type: string, enum: [viewer, member, approver, admin]}
        disabled: {type: boolean}
        oidc: {type: boolean}
        token: {type: string}
    Token:
      type: object
      required: [id, kind, owner, label, created_at]
      properties:
        id: {type: string}
        kind: {type: string}
        owner: {type: string}
        label: {type: string}
        created_at: {type: string, format: date-time}
        token: {type: string}
    Customer:
      type: object
      required: [id, name, email, company, city]
      properties:
        id: {type: string}
        name: {type: string}
        email: {type: string}
        company: {type: string}
        city: {type: string}
    Incident:
      type: object
      required: [id, title, severity, status, assignee, run_id, source, description, summary, alerts, opened_at]
      properties:
        id: {type: string}
        title: {type: string}
        severity: {type: string}
        status: {type: string, enum: [open, resolved]}
        assignee: {type: string}
        run_id: {type: string}
        source: {type: string}
        description: {type: string}
        summary: {type: string}
        alerts: {type: integer}
        opened_at: {type: string, format: date-time}
