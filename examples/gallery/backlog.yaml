# Each tuple takes a third of the timeout, but the last ones wait far longer.
timeout: 300ms
max_attempts: 1

spouts:
  numbers: {use: sequence, with: {count: 10}}

bolts:
  store: {use: slow, inputs: [{from: numbers}]}
