format: 1
name: A search around a cross-validation, wired by hand
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}}
  split: {type: partitioner, inputs: {table: read}}
  grid:
    type: parameter_search_start
    inputs: {table: split.train}
    settings:
      ranges:
        learn_fold.overlap_penalty: {from: 0.25, to: 16, steps: 2, scale: log}
        learn_fold.kernel.gamma: [0.2, 1]
  folds: {type: x_partitioner, inputs: {table: grid}, settings: {folds: 2}}
  normalize_fold: {type: normalizer, inputs: {table: folds.train}}
  normalize_fold_test: {type: apply, inputs: {model: normalize_fold.model, table: folds.test}}
  learn_fold: {type: svm_learner, inputs: {table: normalize_fold}}
  predict_fold: {type: predictor, inputs: {model: learn_fold, table: normalize_fold_test}}
  pool: {type: x_aggregator, inputs: {table: predict_fold}}
  search: {type: parameter_search_end, inputs: {scores: pool.scores}}
  normalize: {type: normalizer, inputs: {table: split.train}}
  learn:
    type: svm_learner
    inputs: {table: normalize}
    settings:
      overlap_penalty: ${search.learn_fold.overlap_penalty}
      kernel:
        type: rbf
        gamma: ${search.learn_fold.kernel.gamma}
  normalize_test: {type: apply, inputs: {model: normalize.model, table: split.test}}
  predict: {type: predictor, inputs: {model: learn, table: normalize_test}}
  score: {type: scorer, inputs: {table: predict}}
