# The subscription topology, paced to last four seconds, so that faults find it
# at work:
#
#   worker up examples/faults.yaml --fault kill:w2@1s
#   worker up examples/faults.yaml --chaos
name: faults
workers: 3
timeout: 5s

spouts:
  testSpout:
    use: sequence
    with: {count: 8000, rate: 2000}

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
