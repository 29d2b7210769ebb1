format: 1
name: Train a model and save it
description: Fit a normalizer and an SVM on all the iris rows, and keep both in one file.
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
  pipeline:
    type: pipeline
    inputs: {model: learn}
  save:
    type: model_writer
    inputs: {model: pipeline}
    settings: {path: models/iris_svm.kfmodel}
