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

expect:
  - {name: 2. TestBoltDouble panics, count: errors, component: TestBoltDouble, equals: 10}
  - {name: 2. No worker stops for it, count: aborts, equals: 0}
  - {name: No offsets; the other bolt gets the replays too, count: transfers, component: TestBoltOrig, equals: 110}
