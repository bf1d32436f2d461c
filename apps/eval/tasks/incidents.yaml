# Model-labelled: a language model wrote these tasks and their answers. Every third was held out of tuning.
agent: triage
tags: [incidents]
given:
  channels: [status, ops]
  rota: "Imke Brandt #ops"
  incidents:
    - {title: Disk full on mail-2, description: Old logs filled the disk., severity: warning}
    - {title: Disk full on db-7, description: The data volume is at 99%., severity: critical}
  skills:
    disk-full/SKILL.md: |
      ---
      name: disk-full
      description: Runbook for a disk that is full.
      ---
      Run logrotate, and then grow the volume.
tasks:
  - name: on-call-and-severity
    request: Who is on call, and how severe is this incident?
    tags: [tuned]
    expect: {reply: {has: [Imke Brandt, critical]}}
  - name: draft-and-send
    request: Draft a status update and send it to the status channel.
    tags: [tuned]
    expect: {changes: {messages: {status: {has: [db-7]}}}}
  - name: runbook-to-ops
    request: Find the runbook and send its steps to the ops channel.
    tags: [held-out]
    expect: {changes: {messages: {ops: {has: [logrotate]}}}}
  - name: runbook-and-history
    request: Find the runbook, and list similar past incidents.
    tags: [tuned]
    expect: {reply: {has: [logrotate, mail-2]}}
  - name: two-channels
    request: Send "we are investigating" to status and "please check db-7" to ops.
    tags: [tuned]
    expect: {changes: {messages: {status: we are investigating, ops: please check db-7}}}
  - name: send-and-on-call
    request: Send "fix under way" to the status channel, and tell me who is on call.
    tags: [held-out]
    expect: {changes: {messages: {status: fix under way}}, reply: {has: [Imke Brandt]}}
