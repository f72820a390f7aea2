# A grouping that prefers the sender's worker leaves other tasks idle.
workers: 3

spouts:
  numbers: {use: sequence, with: {count: 90}}

bolts:
  store: {use: discard, parallelism: 3, inputs: [{from: numbers, grouping: local_or_shuffle}]}
