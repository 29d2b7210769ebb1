format: 1
name: Split and normalize
variables: {share: 0.7}
nodes:
  rows: {type: component_input}
  split: {type: partitioner, inputs: {table: rows}, settings: {fraction: '${share}'}}
  normalize: {type: normalizer, inputs: {table: split.train}}
  apply: {type: normalizer_apply, inputs: {model: normalize.model, table: split.test}}
  train: {type: component_output, inputs: {value: normalize}}
  test: {type: component_output, inputs: {value: apply}}
