# A spout that waits for both acks never sends the second tuple, so this run cannot finish.
max_pending: 1
timeout: 0

spouts:
  testSpout:
    use: sequence
    with: {count: 3}

bolts:
  Prompt:
    use: log
    inputs:
      - {from: testSpout}
  Withholding:
    use: batch  # acks nothing until it holds all three tuples
    with: {size: 3, wait: 0}
    inputs:
      - {from: testSpout}

expect:
  - {name: 3. One bolt acks, count: acks, equals: 1}
  - {name: 3. The second tuple is never sent, count: emits, component: testSpout, equals: 1}
