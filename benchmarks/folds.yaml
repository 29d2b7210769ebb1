format: 1
name: Three ways to cross-validate an SVM on iris
nodes:
  read: {type: csv_reader, settings: {path: ../workflows/data/iris.csv}}
  normalize: {type: normalizer, inputs: {table: read}}
  learn: {type: svm_learner, inputs: {table: normalize}}
  tuner:
    type: tuner
    inputs: {model: learn}
    settings:
      ranges:
        learn.overlap_penalty: {from: 0.25, to: 256, steps: 6, scale: log}
        learn.kernel.gamma: [0.1, 0.3, 1, 3, 10]
  test_and_score: {type: test_and_score, inputs: {models: [learn]}}
  grid:
    type: parameter_search_start
    inputs: {table: read}
    settings:
      ranges:
        learn_fold.overlap_penalty: {from: 0.25, to: 256, steps: 6, scale: log}
        learn_fold.kernel.gamma: [0.1, 0.3, 1, 3, 10]
  folds: {type: x_partitioner, inputs: {table: grid}, settings: {folds: 5}}
  normalize_fold: {type: normalizer, inputs: {table: folds.train}}
  normalize_test: {type: normalizer_apply, inputs: {model: normalize_fold.model, table: folds.test}}
  learn_fold: {type: svm_learner, inputs: {table: normalize_fold}}
  predict_fold: {type: predictor, inputs: {model: learn_fold, table: normalize_test}}
  pool: {type: x_aggregator, inputs: {table: predict_fold}}
  loops: {type: parameter_search_end, inputs: {scores: pool.scores}}
