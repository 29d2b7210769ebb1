format: 1
name: Every kernel method at least once, for the conformance tests
nodes:
  sine: {type: data_generator, settings: {shape: sine, rows: 60}}
  split: {type: partitioner, inputs: {table: sine}}
  perceptron: {type: perceptron_learner, inputs: {table: split.train}, settings: {kernel: matern}}
  logistic: {type: kernel_logistic_regression, inputs: {table: split.train}, settings: {kernel: fisher_mixture}}
  poisson:
    type: kernel_logistic_regression
    inputs: {table: split.train}
    settings: {family: poisson, target: true_probability}
  ridge:
    type: kernel_ridge_regression
    inputs: {table: split.train}
    settings:
      deviation: true
      kernel:
        type: sum
        parts:
          - {type: rbf, columns: [x1], sigma: 2}
          - {type: multiple, factor: 0.5, kernel: {type: product, parts: [linear, {type: spectrum, length: 1}]}}
  neighbours: {type: kernel_nearest_neighbours, inputs: {table: split.train}}
  pca: {type: kernel_pca, inputs: {table: split.train}, settings: {components: 3}}
  medoids: {type: kernel_k_medoids, inputs: {table: split.train}}
  krige: {type: predictor, inputs: {model: ridge, table: split.test}}
  project: {type: predictor, inputs: {model: pca, table: split.test}}
  assign: {type: predictor, inputs: {model: medoids, table: split.test}}
  vote: {type: predictor, inputs: {model: neighbours, table: split.test}, settings: {probabilities: true}}
  gram: {type: gram_matrix, inputs: {table: sine}, settings: {keep: [y]}}
  indefinite: {type: gram_matrix, inputs: {table: sine}, settings: {kernel: hypertangent}}
  look_up: {type: svm_learner, inputs: {table: gram}, settings: {kernel: precomputed}}
  expand: {type: polynomial_features, inputs: {table: sine}}
