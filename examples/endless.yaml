# A run without an end. Try: worker up examples/endless.yaml --keep 50MB --serve 9464
name: endless
workers: 3
timeout: 5s

spouts:
  source: {use: sequence, with: {rate: 2000}}

bolts:
  relay: {use: relay, parallelism: 2, inputs: [{from: source}]}
  sink: {use: discard, parallelism: 3, inputs: [{from: relay, grouping: fields, fields: [modVal]}]}
