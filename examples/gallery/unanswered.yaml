# A bolt discards a tuple without answering it.
timeout: 1s
max_attempts: 2

spouts:
  numbers: {use: sequence, with: {count: 5}}

bolts:
  window: {use: discards-late, inputs: [{from: numbers}]}
