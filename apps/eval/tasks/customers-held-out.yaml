# Model-labelled: a language model wrote these tasks and their answers. All are held out: do not read them,
# or their failures, while you tune. They are tagged unseen as well, since their table is not the tuned one.
agent: customers
tags: [customers, held-out, unseen]
given:
  customers:
    - {name: Ada Brandt, email: ada@example.com, company: Heron Tools, city: Bremen}
    - {name: Bruno Costa, email: bruno@example.com, company: Ibis Freight, city: Porto}
    - {name: Chloe Marsh, email: chloe@example.com, company: Heron Tools, city: Cork}
    - {name: Dev Kapoor, email: dev@example.com, company: Jay Optics, city: Delhi}
    - {name: Elif Kaya, email: elif@example.com, company: Ibis Freight, city: Izmir}
    - {name: Jonas Falk, email: falk@example.com, company: Kite Dairy, city: Porto}
    - {name: Jonas Reiter, email: reiter@example.com, company: Lark Audio, city: Basel}
    - {name: Mei Tanaka, email: mei@example.com, company: Jay Optics, city: Osaka}
tasks:
  - name: customers-01
    request: We lost Dev Kapoor as a client, so take him off the list, and put in Greta Nyberg from Malmo.
    expect: {changes: {customers: {Dev Kapoor: null, Greta Nyberg: {city: Malmo}}}}
  - name: customers-02
    request: Chloe Marsh's new email is cm@example.net and Elif Kaya lives in Ankara now
    expect: {changes: {customers: {Chloe Marsh: {email: cm@example.net}, Elif Kaya: {city: Ankara}}}}
  - name: customers-03
    request: Drop all the Heron Tools people, add Sam Okoro of Wren Books, and set Mei Tanaka's city to Nara.
    tags: [three-step]
    expect:
      changes:
        customers: {Ada Brandt: null, Chloe Marsh: null, Sam Okoro: {company: Wren Books}, Mei Tanaka: {city: Nara}}
  - name: customers-04
    request: Which of our customers are based in Porto?
    expect: {reply: {has: [Bruno Costa, Jonas Falk], lacks: [Mei Tanaka]}}
  - name: customers-05
    request: Jonas has moved to Zurich, please update him.
    tags: [question]
    expect: {question: true}
  - name: customers-06
    request: Lösche Bruno Costa und lege Petra Vogel aus Kassel neu an.
    tags: [non-english]
    expect: {changes: {customers: {Bruno Costa: null, Petra Vogel: {city: Kassel}}}}
  - name: customers-07
    request: Ada Brandt trabaja ahora en Swift Motors. Actualiza su empresa y elimina a Jonas Reiter.
    tags: [non-english]
    expect: {changes: {customers: {Ada Brandt: {company: Swift Motors}, Jonas Reiter: null}}}
  - name: customers-08
    request: 请把Elif Kaya的邮箱改成ek@example.org。
    tags: [non-english]
    expect: {changes: {customers: {Elif Kaya: {email: ek@example.org}}}}
