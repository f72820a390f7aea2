# As stop-double.yaml, but a panic only fails its tuple, and the message is replayed.
max_pending: 1
on_error: fail

spouts:
  testSpout:
    use: sequence
    with: {count: 100}

bolts:
  TestBoltOrig:
    use: log
    parallelism: 2
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
  TestBoltDouble:
    use: log
    with: {multiply: {val: 10}, panic_every: 10}
    parallelism: 3
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
