format: 1
name: Every kernel method at least once, for the conformance tests
nodes:
  sine: {type: data_generator, settings: {shape: sine, rows: 60}}
