# For the part "python", which provides libraries/ and scripts/.
bolts:
  relay: {command: [libraries/bin/python, -B, scripts/relay_pystorm.py], fields: [modVal, val], inputs: {from: source}}
  sink: {use: discard, inputs: {from: relay}}
