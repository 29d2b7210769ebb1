format: 1
name: The strength of concrete
description: Predict a number, the compressive strength, from a mixture's ingredients and its age.
variables:
  penalty: 100
nodes:
  read:
    type: csv_reader
    settings: {path: data/concrete.csv}
  split:
    type: partitioner
    inputs: {table: read}
    settings: {fraction: 0.8, seed: 42}
  normalize:
    type: normalizer
    inputs: {table: split.train}
    settings: {method: z_score, exclude: [compressive_strength]}
  learn:
    type: svr_learner
    inputs: {table: normalize.table}
    settings:
      target: compressive_strength
      overlap_penalty: ${penalty}
      epsilon: 1
      kernel: {type: rbf, gamma: 0.125}
  pipeline:
    type: pipeline
    inputs: {model: learn}
  predict:
    type: predictor
    inputs: {model: pipeline, table: split.test}
  score:
    type: numeric_scorer
    inputs: {table: predict}
