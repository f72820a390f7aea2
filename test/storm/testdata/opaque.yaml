# Of the 30 copies, the digests can see only the 10 that the spout sends.
workers: 1
spouts:
  numbers: {use: sequence, with: {count: 10}}
bolts:
  wrap: {use: opaque-relay, inputs: {from: numbers}}
  store: {use: discard, parallelism: 2, inputs: {from: wrap, grouping: all}}
