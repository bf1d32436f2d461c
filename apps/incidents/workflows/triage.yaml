description: Classifies, assigns and summarises an incident.
title: Triage incident ${{ input.incident }}
input:
  incident: {type: integer, minimum: 1, description: The incident's number}
steps:
  # What needs no model comes first, so a slow model delays nobody's call-out.
  - id: fetch
    tool: get_incident
    args: {incident: "${{ input.incident }}"}
  - id: classify_by_rules
    if: ${{ steps.fetch.output.severity == "unknown" && steps.fetch.output.labelled != "unknown" }}
    tool: classify_incident
    args: {incident: "${{ input.incident }}", severity: "${{ steps.fetch.output.labelled }}", basis: rules}
    on_failure: continue
  - id: assign
    tool: assign_incident
    args: {incident: "${{ input.incident }}"}
    on_failure: continue

  - id: judge
    if: ${{ steps.fetch.output.severity == "unknown" && steps.fetch.output.labelled == "unknown" }}
    agent: incident-classifier
    input: {report: "${{ steps.fetch.output.report }}"}
    timeout: 5m
    on_failure: continue
  - id: classify_by_model
    if: ${{ steps.judge.status == "succeeded" }}
    tool: classify_incident
    args: {incident: "${{ input.incident }}", severity: "${{ steps.judge.output.severity }}", basis: model}
    on_failure: continue
  - id: summarize
    agent: incident-summarizer
    input: {report: "${{ steps.fetch.output.report }}"}
    timeout: 5m
    on_failure: continue
  - id: save_summary
    if: ${{ steps.summarize.status == "succeeded" }}
    tool: summarize_incident
    args: {incident: "${{ input.incident }}", summary: "${{ steps.summarize.output }}"}
    on_failure: continue
  - id: draft
    tool: draft_status_update
    args: {incident: "${{ input.incident }}"}

  # The built-in workflow has this step only while a channel named status is configured.
  - id: post
    if: ${{ steps.draft.output.status == "open" }}
    tool: notify
    args: {channel: status, text: "${{ steps.draft.output.text }}"}
output: ${{ steps.draft.output.text }}
