# As pending-1.yaml, but three messages may be in flight.
max_pending: 3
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
  - {name: 3. The spout does not wait, count: pending, equals: 3}
