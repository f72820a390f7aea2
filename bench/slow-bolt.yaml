# An endless, unlimited spout behind a bolt that takes a millisecond a tuple.
# Only backpressure holds it back: there is no max_pending.
name: slow-bolt
workers: 3
max_pending: 0

spouts:
  source:
    use: sequence

bolts:
  fast:
    use: relay
    parallelism: 2
    inputs:
      - {from: source}
  slow:
    use: discard
    with: {delay: 1ms}
    inputs:
      - {from: fast}
