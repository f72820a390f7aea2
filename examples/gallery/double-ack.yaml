# A bolt acks, and so does the wrapper around it.

spouts:
  numbers: {use: sequence, with: {count: 5}}

bolts:
  stateful: {use: acks-in-a-basic-bolt, inputs: [{from: numbers}]}
