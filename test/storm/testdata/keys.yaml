# Keys of each type that the built-ins have. One task sends each stream, so partial_key's choices repeat.
spouts:
  numbers: {use: sequence, with: {count: 200, modulo: 37}}
  text: {use: lines, with: {path: keys.txt}}
bolts:
  byInt: {use: discard, parallelism: 3, inputs: {from: numbers, grouping: fields, fields: [modVal]}}
  byPair: {use: discard, parallelism: 5, inputs: {from: numbers, grouping: fields, fields: [val, modVal]}}
  byLine: {use: discard, parallelism: 4, inputs: {from: text, grouping: fields, fields: [line]}}
  partialInt: {use: discard, parallelism: 5, inputs: {from: numbers, grouping: partial_key, fields: [modVal]}}
  partialLine: {use: discard, parallelism: 4, inputs: {from: text, grouping: partial_key, fields: [line]}}
  lowest: {use: discard, parallelism: 2, inputs: {from: numbers, grouping: global}}
  everyone: {use: discard, parallelism: 2, inputs: {from: text, grouping: all}}
