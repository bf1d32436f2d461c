description: Summarises a file, and asks where to keep the summary.
input:
  path: {type: string, description: A file of the workspace}
steps:
  - id: notes
    tool: read_file
    args: {path: "${{ input.path }}"}
  - id: summary
    agent: assistant
    message: "Summarise this in three sentences: ${{ steps.notes.output }}"
  - id: place
    ask: "Where should this go? ${{ steps.summary.output }}"
    answer:
      keep: {type: boolean}
      path: {type: string, default: summary.md}
  - id: save
    if: steps.place.output.keep
    tool: write_file
    args:
      path: ${{ steps.place.output.path }}
      content: ${{ steps.summary.output }}
