description: Lists the workspace on weekday mornings.
schedule: {cron: "0 9 * * 1-5", timezone: UTC}
# webhook: true lets a hook token start it too.
steps:
  - id: list
    tool: list_files
    args: {path: .}
