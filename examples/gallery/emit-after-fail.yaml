# A bolt fails a tuple, and then emits and acks as usual.
max_attempts: 1

spouts:
  numbers: {use: sequence, with: {count: 5}}

bolts:
  validate: {use: fails-then-emits, inputs: [{from: numbers}]}
