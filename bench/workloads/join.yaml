# Each tuple that reaches the sink has 1,000 anchors.
bolts:
  relay: {use: relay, parallelism: 2, inputs: {from: source}}
  join: {use: batch, with: {size: 1000, wait: 1s}, inputs: {from: relay}}
  sink: {use: discard, inputs: {from: join}}
