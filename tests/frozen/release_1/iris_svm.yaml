format: 1
name: SVM on the iris data
description: Tell three species of iris apart by their petals and sepals. Start here.
variables:
  penalty: 1.0
nodes:
  read:
    type: csv_reader
    settings: {path: data/iris.csv}
  split:
    type: partitioner
    inputs: {table: read}
    settings: {fraction: 0.7, sampling: stratified, column: species, seed: 42}
  normalize:
    type: normalizer
    inputs: {table: split.train}
    settings: {method: min_max}
  normalize_test:
    type: normalizer_apply
    inputs: {model: normalize.model, table: split.test}
  learn:
    type: svm_learner
    inputs: {table: normalize.table}
    settings:
      target: species
      overlap_penalty: ${penalty}
      kernel: {type: rbf, sigma: 0.5}
      multiclass: one_vs_rest
  predict:
    type: predictor
    inputs: {model: learn, table: normalize_test}
  score:
    type: scorer
    inputs: {table: predict}
