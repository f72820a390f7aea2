# Do two bolts that subscribe to one stream disturb each other? Each should get
# every tuple, shared among its own tasks by modVal.
name: subscription
workers: 2
timeout: 5s        # a tuple tree that takes longer is replayed
max_pending: 1     # the next message waits until both bolts have acked this one
max_attempts: 10   # then a message is given up
on_error: fail     # a panic fails the tuple; "stop" would abort the run
quorum: 0          # tasks run on however many workers there are

spouts:
  testSpout:
    use: sequence  # (n mod 10, n), with message id n
    with: {count: 100}
    fields: [modVal, val]

bolts:
  TestBoltOrig:
    use: log
    parallelism: 2
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
  TestBoltDouble:
    use: log
    with: {multiply: {val: 10}}  # logs ten times the value
    parallelism: 3
    inputs:
      - {from: testSpout, grouping: fields, fields: [modVal]}
