format: 1
name: Apply a saved model
description: Open the two models that iris_save_model.yaml writes, and name the species of new flowers.
nodes:
  read:
    type: csv_reader
    settings: {path: data/iris_new.csv}
  load_normalizer:
    type: model_reader
    settings: {path: models/iris_normalizer.kfmodel}
  load_svm:
    type: model_reader
    settings: {path: models/iris_svm.kfmodel}
  normalize:
    type: normalizer_apply
    inputs: {model: load_normalizer, table: read}
  predict:
    type: predictor
    inputs: {model: load_svm, table: normalize}
    settings: {probabilities: true}
  restore_units:
    type: denormalizer
    inputs: {model: load_normalizer, table: predict}
  write:
    type: csv_writer
    inputs: {table: restore_units}
    settings: {path: output/iris_predictions.csv}
