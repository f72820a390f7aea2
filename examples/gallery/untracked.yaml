# A spout gives no message ids, so max_pending does nothing.
max_pending: 1

spouts:
  numbers: {use: sequence, with: {count: 5, tracked: false}}

bolts:
  store: {use: discard, inputs: [{from: numbers}]}
