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
