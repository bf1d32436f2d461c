# Model-labelled: a language model wrote these tasks and their answers. Every third was held out of tuning.
agent: customers
tags: [customers]
given:
  customers:
    - {name: Nora Quist, email: nora@example.com, company: Alder Works, city: Bergen}
    - {name: Omar Said, email: omar@example.com, company: Birch Labs, city: Cairo}
    - {name: Paula Diaz, email: paula@example.com, company: Alder Works, city: Lima}
    - {name: Ravi Menon, email: ravi@example.com, company: Cedar Foods, city: Pune}
    - {name: Sara Holm, email: sara.holm@example.com, company: Birch Labs, city: Bergen}
    - {name: Sara Weiss, email: sara.weiss@example.com, company: Dune Travel, city: Graz}
    - {name: Tom Baker, email: tom@example.com, company: Cedar Foods, city: Leeds}
    - {name: Tom Ito, email: ito@example.com, company: Elm Press, city: Kobe}
tasks:
  - name: remove-and-add
    request: Delete Omar Said and add Lena Voss.
    tags: [tuned]
    expect: {changes: {customers: {Omar Said: null, Lena Voss: {}}}}
  - name: add-change-remove
    request: Add Ivo Marek from Brno, move Paula Diaz to Quito, and delete Tom Baker.
    tags: [tuned, three-step]
    expect: {changes: {customers: {Ivo Marek: {city: Brno}, Paula Diaz: {city: Quito}, Tom Baker: null}}}
  - name: remove-change-add
    request: Remove Ravi Menon, change Nora Quist's email to nq@example.org, and add Hana Sato.
    tags: [held-out, three-step]
    expect: {changes: {customers: {Ravi Menon: null, Nora Quist: {email: nq@example.org}, Hana Sato: {}}}}
  - name: two-changes
    request: Ravi Menon has moved to Mumbai, and Tom Ito now works at Fir Media.
    tags: [tuned]
    expect: {changes: {customers: {Ravi Menon: {city: Mumbai}, Tom Ito: {company: Fir Media}}}}
  - name: remove-company-and-add
    request: Remove everyone at Birch Labs, then add Kofi Mensah, kofi@example.com.
    tags: [tuned]
    expect: {changes: {customers: {Omar Said: null, Sara Holm: null, Kofi Mensah: {email: kofi@example.com}}}}
  - name: remove-city-and-change
    request: Delete the customers in Bergen, and set Omar Said's city to Giza.
    tags: [held-out]
    expect: {changes: {customers: {Nora Quist: null, Sara Holm: null, Omar Said: {city: Giza}}}}
  - name: add-two-and-select
    request: Add Mia Lund and Leo Park, then select the customers at Cedar Foods.
    tags: [tuned]
    expect: {changes: {customers: {Mia Lund: {}, Leo Park: {}}, selected: {Ravi Menon: true, Tom Baker: true}}}
  - name: remove-selection-and-add
    request: Delete the selected customers and add Yara Aziz of Gum Tree.
    tags: [tuned]
    given: {selected: [Paula Diaz, Tom Ito]}
    expect: {changes: {customers: {Paula Diaz: null, Tom Ito: null, Yara Aziz: {company: Gum Tree}}}}
  - name: add-two-remove-two
    request: Please add Finn Olsen from Aarhus and Zoe Clark from Perth, and remove Sara Weiss and Tom Ito.
    tags: [held-out]
    expect: {changes: {customers: {Finn Olsen: {city: Aarhus}, Zoe Clark: {city: Perth}, Sara Weiss: null, Tom Ito: null}}}
  - name: change-add-remove
    request: Change Tom Baker's company to Holly Bank, add Rosa Neri, and remove Sara Holm.
    tags: [tuned, three-step]
    expect: {changes: {customers: {Tom Baker: {company: Holly Bank}, Rosa Neri: {}, Sara Holm: null}}}
  - name: rename-and-remove
    request: Rename Nora Quist to Nora Lind and delete Ravi Menon.
    tags: [tuned]
    expect: {changes: {customers: {Nora Quist: null, Nora Lind: {email: nora@example.com, company: Alder Works, city: Bergen}, Ravi Menon: null}}}
  - name: three-moves
    request: Move Omar Said to Luxor, Sara Weiss to Linz and Tom Baker to York.
    tags: [held-out, three-step]
    expect: {changes: {customers: {Omar Said: {city: Luxor}, Sara Weiss: {city: Linz}, Tom Baker: {city: York}}}}
  - name: which-sara
    request: Delete Sara.
    tags: [tuned, question]
    expect: {question: true}
  - name: add-whom
    request: Add a new customer.
    tags: [tuned, question]
    expect: {question: true}
  - name: which-address
    request: Change Ravi Menon's email address.
    tags: [held-out, question]
    expect: {question: true}
  - name: add-then-list
    request: Add Ana Sousa from Lima, then tell me who lives in Lima.
    tags: [tuned]
    expect: {changes: {customers: {Ana Sousa: {city: Lima}}}, reply: {has: [Ana Sousa, Paula Diaz]}}
  - name: no-invoices
    request: Send Paula Diaz an invoice for 300 euros.
    tags: [tuned, no-tool]
    expect: {changes: {}}
  - name: thanks
    request: Thanks, that is all for today.
    tags: [held-out, no-tool]
    expect: {calls: []}
