# Enough messages at once that a kill finds spans, tuples and acks in batches.
timeout: 5s
max_pending: 2000
max_attempts: 0

spouts:
  numbers: {use: sequence, with: {count: 20000, rate: 5000}}
bolts:
  relay: {use: relay, stateful: true, inputs: {from: numbers}}
  sink: {use: discard, parallelism: 2, inputs: {from: relay}}
