# Two branches meet in a join, so one tuple belongs to several trees. When the
# sink fails such a tuple, every one of those messages is replayed.
#
#            ┌─ left ──┐
#   numbers ─┤         ├─ join ── sink
#            └─ right ─┘
name: diamond
workers: 3
timeout: 10s
max_pending: 8
record_values: true  # shows each tuple's values in its emit span

spouts:
  numbers:
    use: sequence
    with: {count: 40}

bolts:
  left:
    use: relay
    parallelism: 2
    inputs:
      - {from: numbers, grouping: shuffle}
  right:
    use: relay
    with: {fail_every: 25}
    inputs:
      - {from: numbers}
  join:
    use: batch
    with: {size: 4, wait: 50ms}  # a last, partial batch goes after the wait
    inputs:
      - {from: left}
      - {from: right}
  sink:
    use: log
    with: {fail_every: 12}
    inputs:
      - {from: join}
