# A spout that does its own replays forgets to.

spouts:
  numbers: {use: never-replays}

bolts:
  store: {use: discard, with: {fail_every: 1}, inputs: [{from: numbers}]}
