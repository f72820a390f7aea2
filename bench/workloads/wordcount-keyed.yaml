# As wordcount.yaml, with keyed state.
bolts:
  split: {use: split, parallelism: 2, inputs: {from: source}}
  count: {use: count, parallelism: 3, inputs: {from: split, grouping: fields, fields: [word]}}
