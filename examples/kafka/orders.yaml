# Bills each order of one topic, and writes the bills to another: see docs/kafka.md.
name: orders
workers: 3
max_pending: 200

spouts:
  orders:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: orders, group: billing, until: end}
    parallelism: 2

bolts:
  bill:
    use: bill
    parallelism: 2
    inputs: [{from: orders}]
  billed:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: billed}
    inputs: [{from: bill}]
