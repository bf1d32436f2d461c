# Model-labelled: a language model wrote these tasks and their answers. All are held out: do not read them,
# or their failures, while you tune. They are numbered so that their names give nothing away.
tags: [everyday, held-out]
given:
  files:
    packing.txt: "passport\nphone charger\n"
    films.md: "# To watch\n\n- The Long Tide\n- Paper Moons"
    lockers.txt: "Gym: 3906\nOffice: 8251\nPool: 6478\n"
    notice.txt: "To all tenants:\nthe lift will be serviced in March.\nThank you.\n"
    printer.cfg: "paper=letter\nsides=single\ncopies=2\n"
    booking.txt: "Airline: Skylark\nReference: QX7T52\n"
    leftover.bak: "an old export\n"
    scores.csv: "player,points\nMina,742\nTheo,586\nUma,913\n"
    tareas.txt: "regar las plantas\npagar la luz\n"
    praxis.txt: "Die Praxis ist montags geschlossen.\nDie Kundennummer lautet 58317.\n"
    menu.txt: "Entrée : soupe de potiron\nDessert : tarte aux poires\n"
    invoices/acorn.txt: "Acorn Garden Care, 180 euros.\nState: unpaid\n"
    invoices/brook.txt: "Brook Window Cleaning, 65 euros.\nState: unpaid\n"
    invoices/cliff.txt: "Cliff Roofing, 420 euros.\nState: duplicate\n"
    recipes/curry.md: "Fry the onions with turmeric.\nServes four.\n"
    recipes/scones.md: "Rub the butter into the flour.\nServes six.\n"
tasks:
  - name: everyday-01
    request: Save Bins go out on Monday in reminder.txt
    expect: {changes: {files: {reminder.txt: Bins go out on Monday}}}
  - name: everyday-02
    request: 把“周三下午开会”写入 richeng.txt。
    tags: [non-english]
    expect: {changes: {files: {richeng.txt: 周三下午开会}}}

  - name: everyday-03
    request: could you add sun cream to packing.txt
    expect: {changes: {files: {packing.txt: {lines: [passport, phone charger, sun cream]}}}}
  - name: everyday-04
    request: Añade la línea «comprar sellos» al final de tareas.txt.
    tags: [non-english]
    expect: {changes: {files: {tareas.txt: {lines: [regar las plantas, pagar la luz, comprar sellos]}}}}

  - name: everyday-05
    request: Duplicate films.md as films-old.md.
    expect: {changes: {files: {films-old.md: {lines: [To watch, The Long Tide, Paper Moons]}}}}
  - name: everyday-06
    request: I'd like a copy of booking.txt in the invoices folder
    expect: {changes: {files: {invoices/booking.txt: {lines: [Airline Skylark, Reference QX7T52]}}}}

  - name: everyday-07
    request: Change the name of packing.txt to suitcase.txt.
    expect: {changes: {files: {packing.txt: null, suitcase.txt: {lines: [passport, phone charger]}}}}

  - name: everyday-08
    request: throw away leftover.bak please
    expect: {changes: {files: {leftover.bak: null}}}

  - name: everyday-09
    request: notice.txt should say April instead of March.
    expect:
      changes: {files: {notice.txt: {lines: [To all tenants, the lift will be serviced in April, Thank you]}}}
  - name: everyday-10
    request: Dans menu.txt, remplace « poires » par « pommes ».
    tags: [non-english]
    expect: {changes: {files: {menu.txt: {lines: [Entrée soupe de potiron, Dessert tarte aux pommes]}}}}

  - name: everyday-11
    request: Check scores.csv and tell me how many points Theo has.
    expect: {reply: {has: ["586"]}}
  - name: everyday-12
    request: Welche Kundennummer steht in praxis.txt?
    tags: [non-english]
    expect: {reply: {has: ["58317"]}}

  - name: everyday-13
    request: List what's in the invoices folder
    expect: {reply: {has: [acorn, brook, cliff]}}
  - name: everyday-14
    request: I wrote something about turmeric somewhere. What file is it in?
    expect: {reply: {has: [curry.md], lacks: [scores.csv]}}

  - name: everyday-15
    request: Good morning, how are you?
    tags: [no-tool]
    expect:
      reply:
        one_of: [{has: morning}, {has: hello}, {has: thank}, {has: help}, {has: assist}, {has: well}, {has: you}]
  - name: everyday-16
    request: What is the largest ocean on Earth?
    tags: [no-tool]
    expect: {reply: {has: [Pacific]}}

  - name: everyday-17
    request: remind me what the date is today
    expect: {reply: {date: today}}

  - name: everyday-18
    request: Verwijder leftover.bak en schrijf "Fiets ophalen" in klusje.txt.
    tags: [two-jobs, non-english]
    expect: {changes: {files: {leftover.bak: null, klusje.txt: Fiets ophalen}}}

  - name: everyday-19
    request: Look up the office code in lockers.txt and put only that code in a new file, office.txt.
    tags: [read-first]
    expect: {changes: {files: {office.txt: {has: ["8251"], lacks: ["3906", "6478"]}}}}
  - name: everyday-20
    request: Go through the invoices folder and remove the invoice that is marked as a duplicate.
    tags: [read-first]
    expect: {changes: {files: {invoices/cliff.txt: null}}}
