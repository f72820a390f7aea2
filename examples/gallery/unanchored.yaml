# A bolt emits without an anchor, so a failure further on is never replayed.

spouts:
  numbers: {use: sequence, with: {count: 5}}

bolts:
  parse: {use: forgets-the-anchor, inputs: [{from: numbers}]}
  store: {use: discard, with: {fail_every: 1}, inputs: [{from: parse}]}
