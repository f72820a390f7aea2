# Reads records such as ada → {"cents":250}, and writes ada → {"orders":1,"cents":250}. "sum" is in main.go.
name: totals
workers: 3
max_pending: 200

spouts:
  orders:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: orders, group: totals, until: end}
    parallelism: 2

bolts:
  sum:
    use: sum
    parallelism: 2
    inputs: [{from: orders, grouping: fields, fields: [key]}]
  totals:
    use: kafka
    with: {brokers: [127.0.0.1:9092], topic: totals}
    inputs: [{from: sum}]
