# One message in many is lost, which only the verifier's cut can prove.
max_attempts: 1
bolts:
  sink: {use: discard, with: {fail_every: 50000}, parallelism: 2, inputs: {from: source}}
