# The subscription topology at full speed: a million roots, six spans each.
name: million
workers: 2

spouts:
  testSpout:
    use: sequence
    with: {count: 1000000}

bolts:
  TestBoltOrig:
    use: discard
    parallelism: 2
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
  TestBoltDouble:
    use: discard
    parallelism: 3
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
