# With no ackers, Storm tells the spout "acked" as it emits, long before the bolt has done its work.
storm:
  topology.acker.executors: 0

spouts:
  numbers: {use: sequence, with: {count: 5}}
bolts:
  slow:
    use: discard
    with: {delay: 200ms}
    inputs: {from: numbers}
