# The lines of examples/wordcount.txt, over and over.
bolts:
  split: {use: split, parallelism: 2, inputs: {from: source}}
  count: {use: count, with: {state: memory}, parallelism: 3, inputs: {from: split, grouping: fields, fields: [word]}}
