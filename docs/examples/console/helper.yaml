description: Answers in a terminal, with the skills that it finds.
prompt: You help {{name}}. Answer briefly.
skills: all
