# As one-group.yaml, but each bolt has a spout and a consumer group of its own.
name: two-groups
max_attempts: 1

spouts:
  forOrig:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: orders, group: orig, until: end}
  forDouble:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: orders, group: double, until: end}

bolts:
  TestBoltOrig: {use: discard, inputs: [{from: forOrig}]}
  TestBoltDouble: {use: discard, with: {fail_every: 60}, inputs: [{from: forDouble}]}
