# One message is in flight at a time, so the same ones meet the failures on any engine.
timeout: 2s
max_pending: 1
max_attempts: 2
spouts:
  numbers: {use: sequence, with: {count: 30}}
bolts:
  twice: {use: relay, with: {copies: 2, fail_every: 4}, inputs: {from: numbers, grouping: global}}
  picky: {use: discard, stateful: true, with: {fail_every: 13}, parallelism: 2, inputs: {from: twice, grouping: fields, fields: [modVal]}}
  forgetful: {use: discard, with: {ignore_every: 21}, inputs: {from: numbers}}
