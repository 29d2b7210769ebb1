format: 1
name: Penguins, from a messy table
description: Fill in missing values, encode the text columns, and cross-validate.
# Every fitted step is inside the loop, so that none sees the rows it is tested on.
nodes:
  read:
    type: csv_reader
    settings: {path: data/penguins.csv}
  folds:
    type: x_partitioner
    inputs: {table: read}
    settings: {folds: 10, sampling: stratified, column: species}
  fill:
    type: missing_value
    inputs: {table: folds.train}
    settings: {numbers: median, text: most_frequent, exclude: [species]}
  fill_test:
    type: missing_value_apply
    inputs: {model: fill.model, table: folds.test}
  encode:
    type: one_to_many
    inputs: {table: fill.table}
    settings: {columns: [island, sex], remove_originals: true}
  encode_test:
    type: one_to_many_apply
    inputs: {model: encode.model, table: fill_test}
  normalize:
    type: normalizer
    inputs: {table: encode.table}
  normalize_test:
    type: normalizer_apply
    inputs: {model: normalize.model, table: encode_test}
  learn:
    type: svm_learner
    inputs: {table: normalize.table}
    settings: {target: species, overlap_penalty: 10}
  predict:
    type: predictor
    inputs: {model: learn, table: normalize_test}
  pool:
    type: x_aggregator
    inputs: {table: predict}
  score:
    type: scorer
    inputs: {table: pool.table}
