# Six spans a root.
bolts:
  TestBoltOrig: {use: discard, parallelism: 2, inputs: {from: source, grouping: fields, fields: [modVal]}}
  TestBoltDouble: {use: discard, parallelism: 3, inputs: {from: source, grouping: fields, fields: [modVal]}}
