description: Reads and searches for each name, and makes the notes that are missing.
input:
  names: {type: array, items: {type: string}}
steps:
  - id: each
    for_each: ${{ input.names }}
    steps:
      - id: look
        parallel:
          note:
            - id: read
              tool: read_file
              args: {path: "${{ item }}.md"}
              on_failure:
                - id: create
                  tool: write_file
                  args: {path: "${{ item }}.md", content: "# ${{ item }}\n"}
          mentions:
            - id: search
              tool: search_files
              args: {query: "${{ item }}"}
              retry: {attempts: 3, backoff: 1s}
