# The subscription experiment, with what holds of it stated as expectations.
# The second conclusion takes a panic: see stop-orig.yaml and replay.yaml.
max_pending: 1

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
    with: {multiply: {val: 10}}
    parallelism: 3
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}

expect:
  - name: 1. TestBoltOrig gets the whole stream, each tuple once
    values: transfers
    component: TestBoltOrig
    field: val
    exactly: {from: 1, to: 100}
  - name: 1. So does TestBoltDouble
    values: transfers
    component: TestBoltDouble
    field: val
    exactly: {from: 1, to: 100}
  - name: 2. Without a panic nothing stops
    count: aborts
    equals: 0
  - name: 3. One tuple is in flight at a time
    count: pending
    equals: 1
  - name: 3. Both bolts ack each of them
    count: acks
    per: component
    equals: 100
  - name: 4. Tasks spread evenly
    count: tasks
    per: worker
    spread: 1
  - name: 4. Some copies go by queue
    count: transfers
    transport: local
  - name: 4. Some copies go by network
    count: transfers
    transport: tcp
  - name: 4. None is dropped
    count: drops
    equals: 0
