# A bolt emits after it has acked, so the spout hears "acked" while the child is still being worked on.
timeout: 5s

spouts:
  numbers: {use: sequence, with: {count: 5}}
bolts:
  hasty:
    use: emit-after-ack
    inputs: {from: numbers}
  slow:
    use: discard
    with: {delay: 200ms}
    inputs: {from: hasty}
