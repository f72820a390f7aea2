# Storm's ticks queue up while the spout sleeps, and then time its fresh root out at once.
workers: 1
timeout: 1s
max_pending: 1
spouts:
  sleepy:
    command: [env, PYTHONPATH=../../../examples/python, python3, -B, sleepy.py]
    fields: [val]
    end_when_idle: 1s
bolts:
  store: {use: discard, with: {delay: 100ms}, inputs: {from: sleepy}}
