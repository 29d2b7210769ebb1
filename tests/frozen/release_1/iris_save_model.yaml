format: 1
name: Train a model and save it
description: Fit a normalizer and an SVM on all the iris rows, and keep both in files.
nodes:
  read:
    type: csv_reader
    settings: {path: data/iris.csv}
  normalize:
    type: normalizer
    inputs: {table: read}
  learn:
    type: svm_learner
    inputs: {table: normalize.table}
    settings: {target: species, probabilities: true}
  save_svm:
    type: model_writer
    inputs: {model: learn.model}
    settings: {path: models/iris_svm.kfmodel}
  save_normalizer:
    type: model_writer
    inputs: {model: normalize.model}
    settings: {path: models/iris_normalizer.kfmodel}
