# Word count in Python, over Storm's multilang protocol.
name: wordcount-python

spouts:
  sentences:
    command: [python3, sentences.py]
    fields: [sentence]
    unique_ids: true
    end_when_idle: 200ms  # the protocol has no word for "that was all"

bolts:
  split:
    command: [python3, split.py]
    parallelism: 2
    fields: [word]
    inputs:
      - {from: sentences}
  count:
    command: [python3, count.py]
    parallelism: 2
    fields: [word, count]
    inputs:
      - {from: split, grouping: fields, fields: [word]}

expect:
  - {count: acked, equals: 3}
  - {values: emits, component: count, include: [[every, 2], [hotovo, 2], [znamená, 1]]}
