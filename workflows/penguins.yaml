format: 1
name: Which model tells penguins apart?
description: Prepare a messy table once, compare three models on it, and save the best as one file.
nodes:
  read:
    type: csv_reader
    settings: {path: data/penguins.csv}
  fill:
    type: missing_value
    inputs: {table: read}
    settings: {numbers: median, text: most_frequent, exclude: [species]}
  encode:
    type: one_to_many
    inputs: {table: fill.table}
    settings: {columns: [island, sex], remove_originals: true}
  normalize:
    type: normalizer
    inputs: {table: encode.table}
  svm:
    type: svm_learner
    inputs: {table: normalize.table}
    settings: {target: species}
  logistic:
    type: kernel_logistic_regression
    inputs: {table: normalize.table}
    settings: {target: species, kernel: linear}
  neighbours:
    type: kernel_nearest_neighbours
    inputs: {table: normalize.table}
    settings: {target: species}
  compare:
    type: test_and_score
    inputs: {models: [svm, logistic, neighbours]}
    settings: {sampling: stratified, column: species}
  score:
    type: scorer
    inputs: {table: compare.predictions}
  save:
    type: model_writer
    inputs: {model: compare.model}
    settings: {path: output/penguins.kfmodel}
