# Both bolts subscribe to one Kafka spout, and one of them fails a record for good.
name: one-group
max_attempts: 1

spouts:
  testSpout:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: orders, group: both, until: end}

bolts:
  TestBoltOrig: {use: discard, inputs: [{from: testSpout}]}
  TestBoltDouble: {use: discard, with: {fail_every: 60}, inputs: [{from: testSpout}]}
