# Storm's own KafkaSpout. It needs a broker with the topic "orders".
timeout: 3s
max_pending: 20
max_attempts: 0

spouts:
  orders:
    use: kafka
    parallelism: 2
    with: {brokers: [127.0.0.1:9092], topic: orders, group: billing, until: end}
bolts:
  store:
    use: discard
    with: {delay: 10ms, fail_every: 25}
    inputs: {from: orders}
