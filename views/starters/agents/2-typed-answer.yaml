description: Sorts a text by urgency.
input:
  text: {type: string, format: multiline}
prompt: |
  Say how urgent this text is, and why.
  {{text}}
output:
  urgency: {type: string, enum: [low, normal, high]}
  reason: {type: string}
