# Settings for any file that includes this one and does not give its own.
config:
  topology.workers: 1
  topology.message.timeout.secs: 30
  topology.max.spout.pending: 100
