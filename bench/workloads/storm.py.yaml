# For the part "python", which provides libraries/ and scripts/.
bolts:
  relay:
    command: [env, PYTHONPATH=libraries/resources, libraries/bin/python, -B, scripts/relay_storm.py]
    fields: [modVal, val]
    inputs: {from: source}
  sink: {use: discard, inputs: {from: relay}}
