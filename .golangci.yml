version: "2"

linters:
  default: standard
  enable:
    - bidichk
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocheckcompilerdirectives
    - gochecknoinits
    - godox
    - gosec
    - nilnesserr
    - nolintlint
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
    - wastedassign
  settings:
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports go one way. Each rule lists the layers below its own; tests,
      # cmd, e2e, bench and scripts may import anything.
      rules:
        apps:
          files: ["${base-path}/apps/**", "!${base-path}/apps/eval/**", "!$test"]
          list-mode: lax
          deny: &upward [{pkg: signoff/, desc: imports go down the layers}]
          allow:
            - signoff/handlers
            - signoff/views
            - signoff/static
            - signoff/agents$
            - signoff/agents/audit
            - signoff/agents/outbox
            - signoff/agents/recipe
            - signoff/agents/plan
            - signoff/agents/workflow
            - signoff/agents/policy
            - signoff/agents/spec
            - signoff/skills
            - signoff/store
            - signoff/agents/tool
            - signoff/agents/llm
        eval:
          files: ["${base-path}/apps/eval/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/apps
            - signoff/agents
            - signoff/skills
            - signoff/store
        handlers:
          files: ["${base-path}/handlers/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/handlers
            - signoff/views
            - signoff/static
            - signoff/agents$
            - signoff/agents/audit
            - signoff/agents/outbox
            - signoff/agents/recipe
            - signoff/agents/plan
            - signoff/agents/workflow
            - signoff/agents/policy
            - signoff/agents/spec
            - signoff/skills
            - signoff/store
            - signoff/agents/tool
            - signoff/agents/llm
        views:
          files: ["${base-path}/views/**", "${base-path}/static/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/views
            - signoff/static
            - signoff/agents$
            - signoff/agents/audit
            - signoff/agents/outbox
            - signoff/agents/recipe
            - signoff/agents/plan
            - signoff/agents/workflow
            - signoff/agents/policy
            - signoff/agents/spec
            - signoff/skills
            - signoff/store
            - signoff/agents/tool
            - signoff/agents/llm
        operations:
          files: ["${base-path}/agents/audit/**", "${base-path}/agents/monitor/**", "${base-path}/agents/outbox/**", "${base-path}/agents/retention/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/agents$
            - signoff/agents/audit
            - signoff/agents/workflow
            - signoff/agents/policy
            - signoff/store
            - signoff/agents/tool
        recipe:
          files: ["${base-path}/agents/recipe/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/agents$
            - signoff/agents/plan
            - signoff/agents/workflow
            - signoff/agents/tool
        engine:
          files: ["${base-path}/agents/*.go", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/agents$
            - signoff/agents/plan
            - signoff/agents/workflow
            - signoff/agents/policy
            - signoff/agents/spec
            - signoff/skills
            - signoff/store
            - signoff/agents/tool
            - signoff/agents/llm
        definitions:
          files: ["${base-path}/agents/plan/**", "${base-path}/agents/workflow/**", "${base-path}/agents/policy/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/agents/plan
            - signoff/agents/workflow
            - signoff/agents/policy
            - signoff/agents/spec
            - signoff/skills
            - signoff/agents/tool
            - signoff/agents/llm
        skills:
          files: ["${base-path}/skills/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/skills
            - signoff/agents/spec
            - signoff/store
            - signoff/agents/tool
            - signoff/agents/llm
        store:
          files: ["${base-path}/store/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/store
            - signoff/agents/tool
            - signoff/agents/llm
        tool:
          files: ["${base-path}/agents/tool/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/agents/tool
            - signoff/agents/llm
        llm:
          files: ["${base-path}/agents/llm/**", "!$test"]
          list-mode: lax
          deny: *upward
          allow:
            - signoff/agents/llm
  exclusions:
    generated: strict
    rules:
      # Tests open their own files, start their own programs and seed their own randomness.
      - path: _test\.go$
        linters: [gosec]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

run:
  allow-parallel-runners: true
  relative-path-mode: gomod
