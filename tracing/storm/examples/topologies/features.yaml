# Every kind of bolt and grouping, ticks, named streams and a join, in a run that acks every tuple.
spouts:
  numbers: {use: sequence, with: {count: 40, rate: 20}, parallelism: 2}

bolts:
  basic:
    use: basic-relay
    parallelism: 2
    tick: 1s
    inputs: {from: numbers, grouping: fields, fields: [modVal]}
  named:
    use: relay
    parallelism: 2
    tick: 1s
    streams: {side: [key, number]}
    inputs: {from: numbers, grouping: shuffle}
  join:
    use: batch
    with: {size: 4, wait: 500ms}
    inputs:
      - {from: basic, grouping: global}
      - {from: named, stream: side, grouping: none}
  window:
    use: window
    stateful: true
    with: {size: 10, last: 4}
    inputs: {from: basic, grouping: global}
  dealer:
    use: relay
    streams: {dealt: [modVal, val]}
    inputs: {from: join, grouping: local_or_shuffle}
  direct:
    use: discard
    parallelism: 2
    inputs: {from: dealer, stream: dealt, grouping: direct}
  everyone:
    use: log
    parallelism: 2
    inputs: {from: window, grouping: all}
  partial:
    use: count
    with: {state: memory}
    stateful: true
    parallelism: 3
    inputs: {from: named, stream: side, grouping: partial_key, fields: [key]}
  custom:
    use: discard
    parallelism: 3
    inputs: {from: numbers, grouping: custom}
