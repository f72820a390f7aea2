# A bolt acks each input twice, while its sibling is still at work on the same message.
timeout: 2s
max_attempts: 1

spouts:
  numbers: {use: sequence, with: {count: 5}}
bolts:
  twice:
    use: ack-twice
    inputs: {from: numbers}
  slow:
    use: discard
    with: {delay: 50ms}
    inputs: {from: numbers}
