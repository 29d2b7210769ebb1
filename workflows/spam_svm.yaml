format: 1
name: A spam filter
description: Learn from 4,000 e-mails which words and signs give spam away, and test on 601 more.
variables:
  penalty: 63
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
    settings:
      target: type
      overlap_penalty: ${penalty}
      kernel: {type: rbf, gamma: 0.005}
  pipeline:
    type: pipeline
    inputs: {model: learn}
  predict:
    type: predictor
    inputs: {model: pipeline, table: split.test}
  score:
    type: scorer
    inputs: {table: predict}
