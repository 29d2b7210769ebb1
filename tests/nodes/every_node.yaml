format: 1
name: Every node at least once, for the conformance tests
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv, delimiter: comma, missing: [NA]}}
  split: {type: partitioner, inputs: {table: read}, settings: {sampling: stratified}}
  normalize: {type: normalizer, inputs: {table: split.train}, settings: {exclude: [petal_width]}}
  apply: {type: normalizer_apply, inputs: {model: normalize.model, table: split.test}}
  restore: {type: denormalizer, inputs: {model: normalize.model, table: apply}}
  learn:
    type: svm_learner
    inputs: {table: normalize}
    settings: {kernel: {type: polynomial, power: 3.0}, class_weights: {setosa: 2}, probabilities: true}
  predict: {type: predictor, inputs: {model: learn, table: apply}}
  explain:
    type: predictor
    inputs: {model: learn, table: apply}
    settings: {decision_values: true, probabilities: true}
  score: {type: scorer, inputs: {table: explain}}
  regress: {type: svr_learner, inputs: {table: normalize}, settings: {nu: 0.4}}
  estimate: {type: predictor, inputs: {model: regress, table: apply}}
  measure: {type: numeric_scorer, inputs: {table: estimate}}
  enclose: {type: one_class_svm, inputs: {table: normalize}, settings: {nu: 0.1}}
  detect: {type: predictor, inputs: {model: enclose, table: apply}}
  write: {type: csv_writer, inputs: {table: predict}, settings: {path: output/predictions.csv}}
  save: {type: model_writer, inputs: {model: learn}, settings: {path: output/svm.kfmodel}}
  load: {type: model_reader, settings: {path: models/iris_svm.kfmodel}}
  mend: {type: missing_value, inputs: {table: split.train}, settings: {text: most_frequent, per_column: {petal_width: median}, values: {sepal_width: 3}}}
  mend_test: {type: missing_value_apply, inputs: {model: mend.model, table: split.test}}
  encode: {type: one_to_many, inputs: {table: mend}}
  encode_test: {type: one_to_many_apply, inputs: {model: encode.model, table: mend_test}}
