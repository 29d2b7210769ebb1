format: 1
name: The nodes of loops and components, for the conformance tests
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}}
  grid:
    type: parameter_search_start
    inputs: {table: read}
    settings:
      ranges: {fit.penalty: {from: 1, to: 10, steps: 2}, fit.kernel: [linear, {type: rbf, sigma: 1}]}
  folds: {type: x_partitioner, inputs: {table: grid}, settings: {folds: 2}}
  fit:
    type: component
    inputs: {train: folds.train}
    settings: {kernel: polynomial}
    workflow:
      variables: {penalty: 1, kernel: rbf}
      nodes:
        train: {type: component_input}
        learn:
          type: svm_learner
          inputs: {table: train}
          settings: {overlap_penalty: "${penalty}", kernel: "${kernel}"}
        model: {type: component_output, inputs: {value: learn}}
  predict: {type: predictor, inputs: {model: fit.model, table: folds.test}}
  pool: {type: x_aggregator, inputs: {table: predict}, settings: {add_fold_id: true}}
  search: {type: parameter_search_end, inputs: {scores: pool.scores}}
  double: {type: math_formula, inputs: {table: read}, settings: {formula: 2 * petal_width}}
  scale: {type: normalizer, inputs: {table: double}}
  scaled: {type: apply, inputs: {model: scale.model, table: double}}
  svm: {type: svm_learner, inputs: {table: scaled}}
  whole: {type: pipeline, inputs: {model: svm}}
  tuned:
    type: tuner
    inputs: {model: svm}
    settings: {ranges: {svm.overlap_penalty: [1, 10]}, folds: 2}
  compare: {type: test_and_score, inputs: {models: [svm, tuned]}, settings: {folds: 2}}
  svr: {type: svr_learner, inputs: {table: scale}, settings: {target: sepal_width}}
  errors: {type: test_and_score, inputs: {models: [svr]}, settings: {folds: 2}}
