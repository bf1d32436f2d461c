description: Answers questions, and works on the files in the workspace.
prompt: >-
  You are a helpful assistant. Use a tool only when the request needs one,
  and otherwise answer briefly in Markdown.
tools: [read_file, list_files, search_files, write_file, append_file, edit_file, copy_file, delete_file, http_request, notify, "mcp:*"]
skills: all
