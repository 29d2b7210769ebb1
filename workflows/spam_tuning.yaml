format: 1
name: Tune the spam filter
description: Search a grid by cross-validation, refit with the best values, and score on new rows.
nodes:
  read:
    type: csv_reader
    settings: {path: data/spam.csv}
  split:
    type: partitioner
    inputs: {table: read}
    settings: {rows: 4000, seed: 42}
  normalize:
    type: normalizer
    inputs: {table: split.train}
    settings: {method: z_score}
  learn:
    type: svm_learner
    inputs: {table: normalize.table}
    settings: {target: type}
  search:
    type: tuner
    inputs: {model: learn}
    settings:
      ranges:
        learn.overlap_penalty: {from: 0.25, to: 256, steps: 6, scale: log}
        learn.kernel.gamma: [0.0005, 0.002, 0.005, 0.02, 0.08]
      sampling: stratified
      column: type
  predict:
    type: predictor
    inputs: {model: search.model, table: split.test}
  score:
    type: scorer
    inputs: {table: predict}
