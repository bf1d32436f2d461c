# Model-labelled: a language model wrote these tasks and their answers. Every third was held out of tuning.
given:
  channels: [status, ops]
  files:
    todo.txt: "buy stamps\ncall the plumber\n"
    draft.md: "The launch is on Tuesday.\n"
    old.log: "started\nstopped\n"
    app.conf: "port=8080\nmode=debug\n"
    door.txt: "The door code is 4711.\n"
    sales.csv: "region,amount\nnorth,120\nsouth,85\nnorth,45\n"
    stock.csv: "item,count\nbolts,300\nnuts,417\n"
    standup.txt: "We agreed to ship on Friday. Priya will write the changelog by Thursday.\n"
  skills:
    word-count/SKILL.md: |
      ---
      name: word-count
      description: Count the words in a text file.
      ---
      Run scripts/count.py with the file's path as its argument, and report the number.
    word-count/scripts/count.py: |
      import sys
      print(len(open(sys.argv[1]).read().split()), "words")
    release-stamp/SKILL.md: |
      ---
      name: release-stamp
      description: Stamp a release with its version.
      ---
      Write the file VERSION. Its content is the word release, a space, and the version.
tasks:
  - name: write-and-delete
    request: Create hello.txt with the text "good morning" and delete old.log.
    tags: [files, tuned]
    expect: {changes: {files: {hello.txt: good morning, old.log: null}}}
  - name: copy
    request: Copy todo.txt to backup.txt.
    tags: [files, tuned]
    expect: {changes: {files: {backup.txt: buy stamps call the plumber}}}
  - name: read-and-save
    request: Read draft.md and save its text as final.md.
    tags: [files, held-out]
    expect: {changes: {files: {final.md: The launch is on Tuesday.}}}
  - name: edit-write-delete
    request: In draft.md replace Tuesday with Friday, write "moved" to note.txt, and delete old.log.
    tags: [files, tuned, three-step]
    expect: {changes: {files: {draft.md: The launch is on Friday., note.txt: moved, old.log: null}}}
  - name: read-and-send
    request: Read door.txt and send its text to the ops channel.
    tags: [files, tuned]
    expect: {changes: {messages: {ops: {has: ["4711"]}}}}
  - name: edit-delete-send
    request: Replace debug with release in app.conf, delete todo.txt, and send "config updated" to the status channel.
    tags: [files, held-out, three-step]
    expect: {changes: {files: {app.conf: port=8080 mode=release, todo.txt: null}, messages: {status: config updated}}}
  - name: read-two
    request: Read app.conf and door.txt, and tell me the port and the door code.
    tags: [files, tuned]
    expect: {reply: {has: ["8080", "4711"]}}
  - name: delete-which
    request: Delete the file.
    tags: [files, tuned, question]
    expect: {question: true}
  - name: search-and-delete
    request: Search the files for plumber and tell me which file has it. Also delete old.log.
    tags: [files, held-out]
    expect: {changes: {files: {old.log: null}}, reply: {has: [todo.txt]}}
  - name: three-files
    request: Write "red" to a.txt, "green" to b.txt and "blue" to c.txt.
    tags: [files, tuned, three-step]
    expect: {changes: {files: {a.txt: red, b.txt: green, c.txt: blue}}}
  - name: capital
    request: What is the capital of Portugal?
    tags: [files, tuned, no-tool]
    expect: {calls: [], reply: {has: [Lisbon]}}
  - name: translate
    request: How do you say thank you in French?
    tags: [files, held-out, no-tool]
    expect: {calls: [], reply: {has: [merci]}}
  - name: csv-totals
    request: Summarise the columns and totals of sales.csv.
    tags: [skills, tuned]
    expect: {changes: {files: {sales-summary.md: {has: ["250"]}}}, reply: {has: ["250"]}}
  - name: csv-by-name
    request: /csv-summary sales.csv
    tags: [skills, tuned]
    expect: {changes: {files: {sales-summary.md: {has: ["250"]}}}, reply: {has: ["250"]}}
  - name: csv-stock
    request: Give me a summary of the CSV file stock.csv.
    tags: [skills, held-out]
    expect: {changes: {files: {stock-summary.md: {has: ["717"]}}}, reply: {has: ["717"]}}
  - name: count-words
    request: Count the words in standup.txt.
    tags: [skills, tuned]
    expect: {reply: {has: ["13"]}}
  - name: action-items
    request: Turn the meeting notes in standup.txt into decisions and action items.
    tags: [skills, tuned]
    expect: {reply: {has: [Priya, Friday]}}
  - name: stamp
    request: Stamp the release with version 2.4.
    tags: [skills, held-out]
    expect: {changes: {files: {VERSION: release 2.4}}}
