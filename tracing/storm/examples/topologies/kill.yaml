# Run with "--kill-worker relay": what dies with the worker times out and is replayed.
timeout: 3s
max_pending: 20
max_attempts: 0

# Tasks are dealt to the two workers in the order of their names, so "relay" is not in the spout's.
spouts:
  numbers: {use: sequence, with: {count: 200, rate: 50}}
bolts:
  relay:
    use: relay
    with: {delay: 10ms}
    inputs: {from: numbers}
  sink:
    use: discard
    inputs: {from: relay}
