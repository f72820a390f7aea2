# "words", "tally" and "by-length" are registered in main.go.
name: wordcount-go

spouts:
  text:
    use: lines
    with: {path: ../wordcount.txt}

bolts:
  words:
    use: words
    with: {min_length: 3}
    parallelism: 2
    inputs:
      - {from: text}
  tally:
    use: tally
    parallelism: 3
    inputs:
      - {from: words, grouping: custom, use: by-length}
  report:
    use: log
    inputs:
      - {from: tally}

expect:
  - {values: emits, component: tally, include: [[the, 11], [boats, 3]]}
  - {count: emits, component: words, where: {word: at}, equals: 0}
