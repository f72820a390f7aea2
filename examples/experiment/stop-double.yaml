# TestBoltDouble panics, and a panic aborts the run.
max_pending: 1
on_error: stop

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
  - {name: 2. TestBoltDouble panics, count: errors, component: TestBoltDouble}
  - {name: 2. Every worker stops, count: aborts, per: worker, equals: 1}
