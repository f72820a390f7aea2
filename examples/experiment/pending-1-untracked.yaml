# As pending-1.yaml, but without message ids.
max_pending: 1
timeout: 0

spouts:
  testSpout:
    use: sequence
    with: {count: 3, tracked: false}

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
