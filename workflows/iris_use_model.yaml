format: 1
name: Apply a saved model
description: Open the model that iris_save_model.yaml writes, and name the species of new flowers.
nodes:
  read:
    type: csv_reader
    settings: {path: data/iris_new.csv}
  load:
    type: model_reader
    settings: {path: models/iris_svm.kfmodel}
  predict:
    type: predictor
    inputs: {model: load, table: read}
    settings: {probabilities: true}
  write:
    type: csv_writer
    inputs: {table: predict}
    settings: {path: output/iris_predictions.csv}
