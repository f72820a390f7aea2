# One task, with a key for each number of the sequence.
bolts:
  count: {use: count, with: {field: val}, inputs: {from: source}}
