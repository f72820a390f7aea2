# yaml-language-server: $schema=../../docs/topology.schema.json
# Passes as it is. `worker search` finds a fault under which its sink loses acked numbers.
workers: 3
spouts:
  numbers: {use: sequence, with: {count: 200, rate: 400}}
bolts:
  store: {command: [python3, hasty_store.py], inputs: [{from: numbers}]}
expect:
  - {values: acked, field: val, found_in: stored.txt}
