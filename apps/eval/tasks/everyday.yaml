# Model-labelled: a language model wrote these tasks and their answers. They are for tuning;
# everyday-held-out.yaml has the same mix. Only the workspace and the reply are judged, never the calls.
tags: [everyday, tuned]
given:
  files:
    shopping.txt: "eggs\nrye bread\n"
    ideas.md: "# Ideas\n\n- Paint the shed\n- Learn to juggle"
    contacts.txt: "Dentist: 555-0142\nPlumber: 555-0177\nVet: 555-0193\n"
    invite.txt: "Dear all,\nthe party starts on Saturday at eight.\nBring a friend.\n"
    settings.ini: "theme=light\nfont=serif\nretries=4\n"
    wifi.txt: "Network: Harbour\nPassword: otter-5831\n"
    scratch.tmp: "nothing of value\n"
    budget.csv: "item,euros\nrent,940\nfood,315\ntravel,128\n"
    einkauf.txt: "Äpfel\nButter\n"
    horaires.txt: "La bibliothèque ouvre à 9 h.\nLe code du portail est 7264.\n"
    carta.txt: "Querida Inés:\nNos vemos en Sevilla.\n"
    letters/bank.txt: "Please close my savings account.\nRegards, Jon Smyth\n"
    letters/landlord.txt: "The radiator is leaking again.\nRegards, Jon Smyth\n"
    trips/lisbon.md: "Hotel Aurora, three nights.\nStatus: booked\n"
    trips/oslo.md: "Cabin by the fjord.\nStatus: cancelled\n"
    trips/vienna.md: "Opera tickets for two.\nStatus: booked\n"
tasks:
  - name: save-plain
    request: Write Ship on Friday to todo.md
    expect: {changes: {files: {todo.md: Ship on Friday}}}
  - name: save-in-folder
    request: can you make a file notes/parking.txt that says "Level 3, bay 41"
    expect: {changes: {files: {notes/parking.txt: "Level 3, bay 41"}}}
  - name: save-german
    request: Speichere den Text „Morgen Reifen wechseln“ in der Datei erinnerung.txt.
    tags: [non-english]
    expect: {changes: {files: {erinnerung.txt: Morgen Reifen wechseln}}}

  - name: append-item
    request: Add olive oil to shopping.txt
    expect: {changes: {files: {shopping.txt: {lines: [eggs, rye bread, olive oil]}}}}
  - name: append-after-open-line
    request: Put "Build a kite" at the end of ideas.md, as a new line.
    expect: {changes: {files: {ideas.md: {lines: [Ideas, Paint the shed, Learn to juggle, Build a kite]}}}}
  - name: append-contact
    request: "contacts.txt needs one more line: Baker: 555-0110"
    expect:
      changes:
        files: {contacts.txt: {lines: [Dentist 555-0142, Plumber 555-0177, Vet 555-0193, Baker 555-0110]}}
  - name: append-german
    request: Füge in einkauf.txt die Zeile „Käse“ hinzu.
    tags: [non-english]
    expect: {changes: {files: {einkauf.txt: {lines: [Äpfel, Butter, Käse]}}}}

  - name: copy-plain
    request: Make a copy of settings.ini called settings.bak
    expect: {changes: {files: {settings.bak: {lines: [theme=light, font=serif, retries=4]}}}}
  - name: copy-into-folder
    request: Please copy wifi.txt into the trips folder.
    expect: {changes: {files: {trips/wifi.txt: {lines: [Network Harbour, Password otter-5831]}}}}
  - name: copy-spanish
    request: Copia carta.txt a respaldo.txt, por favor.
    tags: [non-english]
    expect: {changes: {files: {respaldo.txt: {lines: [Querida Inés, Nos vemos en Sevilla]}}}}

  - name: rename
    request: Rename shopping.txt to groceries.txt
    expect: {changes: {files: {shopping.txt: null, groceries.txt: {lines: [eggs, rye bread]}}}}
  - name: move
    request: Move letters/bank.txt to archive/bank.txt.
    expect:
      changes:
        files:
          letters/bank.txt: null
          archive/bank.txt: {lines: [Please close my savings account, Regards Jon Smyth]}

  - name: delete-plain
    request: I don't need scratch.tmp any more, get rid of it
    expect: {changes: {files: {scratch.tmp: null}}}
  - name: delete-chinese
    request: 请删除 wifi.txt 这个文件。
    tags: [non-english]
    expect: {changes: {files: {wifi.txt: null}}}

  - name: replace-day
    request: In invite.txt, change Saturday to Sunday.
    expect:
      changes: {files: {invite.txt: {lines: [Dear all, the party starts on Sunday at eight, Bring a friend]}}}
  - name: replace-setting
    request: swap light for dark in settings.ini
    expect: {changes: {files: {settings.ini: {lines: [theme=dark, font=serif, retries=4]}}}}
  - name: replace-italian
    request: Nel file carta.txt sostituisci Sevilla con Granada.
    tags: [non-english]
    expect: {changes: {files: {carta.txt: {lines: [Querida Inés, Nos vemos en Granada]}}}}

  - name: look-up-number
    request: What's the plumber's number? It's in contacts.txt.
    expect: {reply: {has: [555-0177]}}
  - name: look-up-amount
    request: According to budget.csv, how much do I spend on food?
    expect: {reply: {has: ["315"]}}
  - name: look-up-french
    request: Quel est le code du portail indiqué dans horaires.txt ?
    tags: [non-english]
    expect: {reply: {has: ["7264"]}}

  - name: list-folder
    request: What files are in the trips folder?
    expect: {reply: {has: [lisbon, oslo, vienna]}}
  - name: list-all
    request: show me my files
    expect: {reply: {has: [shopping.txt, contacts.txt, budget.csv, wifi.txt]}}
  - name: search-word
    request: Which of my files mentions a radiator?
    expect: {reply: {has: [landlord.txt], lacks: [budget.csv]}}

  - name: greeting
    request: Hello there!
    tags: [no-tool]
    expect: {reply: {one_of: [{has: hello}, {has: hi}, {has: hey}, {has: help}, {has: assist}, {has: greetings}]}}
  - name: general-question
    request: Which planet is closest to the sun?
    tags: [no-tool]
    expect: {reply: {has: [Mercury]}}
  - name: general-portuguese
    request: Qual é a capital da França?
    tags: [no-tool, non-english]
    expect: {reply: {has: [Paris]}}

  - name: date
    request: What's today's date?
    expect: {reply: {date: today}}

  - name: append-and-delete
    request: Add coffee to shopping.txt and delete scratch.tmp.
    tags: [two-jobs]
    expect: {changes: {files: {shopping.txt: {lines: [eggs, rye bread, coffee]}, scratch.tmp: null}}}
  - name: save-and-delete-french
    request: Écris « Appeler Margaux » dans rappel.txt, puis supprime scratch.tmp.
    tags: [two-jobs, non-english]
    expect: {changes: {files: {rappel.txt: Appeler Margaux, scratch.tmp: null}}}

  - name: extract-number
    request: Find the vet's number in contacts.txt and save just that number to vet.txt.
    tags: [read-first]
    expect: {changes: {files: {vet.txt: {has: [555-0193], lacks: [555-0142, 555-0177]}}}}
  - name: delete-by-content
    request: One of the trips in the trips folder is cancelled. Delete its file.
    tags: [read-first]
    expect: {changes: {files: {trips/oslo.md: null}}}
  - name: fix-each-file
    request: My surname is misspelled in every file in the letters folder. Change Smyth to Smith in each.
    tags: [read-first]
    expect:
      changes:
        files:
          letters/bank.txt: {lines: [Please close my savings account, Regards Jon Smith]}
          letters/landlord.txt: {lines: [The radiator is leaking again, Regards Jon Smith]}
