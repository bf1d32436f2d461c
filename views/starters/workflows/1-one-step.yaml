description: Writes a note to the workspace.
input:
  name: {type: string, description: The note's name}
  text: {type: string, format: multiline}
steps:
  - id: save
    tool: write_file
    args:
      path: ${{ input.name }}.md
      content: ${{ input.text }}
