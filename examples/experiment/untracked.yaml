# The experiment as first run: without message ids, so the spout hears of no ack.
max_pending: 0

spouts:
  testSpout:
    use: sequence
    with: {count: 100, tracked: false}

bolts:
  TestBoltOrig:
    use: log
    parallelism: 2
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
  TestBoltDouble:
    use: log
    with: {multiply: {val: 10}}
    parallelism: 3
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
