format: 1
name: A model file of each kind, and of each kernel, applied to some rows
nodes:
  rows: {type: parquet_reader, settings: {path: data/rows.parquet}}
  svm_classifier: {type: model_reader, settings: {path: models/svm_classifier.kfmodel}}
  by_svm_classifier: {type: predictor, inputs: {model: svm_classifier, table: rows}, settings: {probabilities: true, decision_values: true}}
  svm_regressor: {type: model_reader, settings: {path: models/svm_regressor.kfmodel}}
  by_svm_regressor: {type: predictor, inputs: {model: svm_regressor, table: rows}}
  one_class_svm: {type: model_reader, settings: {path: models/one_class_svm.kfmodel}}
  by_one_class_svm: {type: predictor, inputs: {model: one_class_svm, table: rows}}
  perceptron: {type: model_reader, settings: {path: models/perceptron.kfmodel}}
  by_perceptron: {type: predictor, inputs: {model: perceptron, table: rows}}
  kernel_logistic_regression: {type: model_reader, settings: {path: models/kernel_logistic_regression.kfmodel}}
  by_kernel_logistic_regression: {type: predictor, inputs: {model: kernel_logistic_regression, table: rows}}
  kernel_poisson_regression: {type: model_reader, settings: {path: models/kernel_poisson_regression.kfmodel}}
  by_kernel_poisson_regression: {type: predictor, inputs: {model: kernel_poisson_regression, table: rows}}
  kernel_ridge_regression: {type: model_reader, settings: {path: models/kernel_ridge_regression.kfmodel}}
  by_kernel_ridge_regression: {type: predictor, inputs: {model: kernel_ridge_regression, table: rows}}
  kernel_nearest_neighbours: {type: model_reader, settings: {path: models/kernel_nearest_neighbours.kfmodel}}
  by_kernel_nearest_neighbours: {type: predictor, inputs: {model: kernel_nearest_neighbours, table: rows}}
  kernel_pca: {type: model_reader, settings: {path: models/kernel_pca.kfmodel}}
  by_kernel_pca: {type: predictor, inputs: {model: kernel_pca, table: rows}}
  kernel_k_medoids: {type: model_reader, settings: {path: models/kernel_k_medoids.kfmodel}}
  by_kernel_k_medoids: {type: predictor, inputs: {model: kernel_k_medoids, table: rows}}
  kernel_linear: {type: model_reader, settings: {path: models/kernel_linear.kfmodel}}
  by_kernel_linear: {type: predictor, inputs: {model: kernel_linear, table: rows}, settings: {decision_values: true}}
  kernel_polynomial: {type: model_reader, settings: {path: models/kernel_polynomial.kfmodel}}
  by_kernel_polynomial: {type: predictor, inputs: {model: kernel_polynomial, table: rows}, settings: {decision_values: true}}
  kernel_rbf: {type: model_reader, settings: {path: models/kernel_rbf.kfmodel}}
  by_kernel_rbf: {type: predictor, inputs: {model: kernel_rbf, table: rows}, settings: {decision_values: true}}
  kernel_matern: {type: model_reader, settings: {path: models/kernel_matern.kfmodel}}
  by_kernel_matern: {type: predictor, inputs: {model: kernel_matern, table: rows}, settings: {decision_values: true}}
  kernel_histogram_intersection: {type: model_reader, settings: {path: models/kernel_histogram_intersection.kfmodel}}
  by_kernel_histogram_intersection: {type: predictor, inputs: {model: kernel_histogram_intersection, table: rows}, settings: {decision_values: true}}
  kernel_chi_squared: {type: model_reader, settings: {path: models/kernel_chi_squared.kfmodel}}
  by_kernel_chi_squared: {type: predictor, inputs: {model: kernel_chi_squared, table: rows}, settings: {decision_values: true}}
  kernel_fisher_mixture: {type: model_reader, settings: {path: models/kernel_fisher_mixture.kfmodel}}
  by_kernel_fisher_mixture: {type: predictor, inputs: {model: kernel_fisher_mixture, table: rows}, settings: {decision_values: true}}
  kernel_spectrum: {type: model_reader, settings: {path: models/kernel_spectrum.kfmodel}}
  by_kernel_spectrum: {type: predictor, inputs: {model: kernel_spectrum, table: rows}, settings: {decision_values: true}}
  kernel_subsequence: {type: model_reader, settings: {path: models/kernel_subsequence.kfmodel}}
  by_kernel_subsequence: {type: predictor, inputs: {model: kernel_subsequence, table: rows}, settings: {decision_values: true}}
  kernel_fisher_markov: {type: model_reader, settings: {path: models/kernel_fisher_markov.kfmodel}}
  by_kernel_fisher_markov: {type: predictor, inputs: {model: kernel_fisher_markov, table: rows}, settings: {decision_values: true}}
  kernel_weisfeiler_lehman: {type: model_reader, settings: {path: models/kernel_weisfeiler_lehman.kfmodel}}
  by_kernel_weisfeiler_lehman: {type: predictor, inputs: {model: kernel_weisfeiler_lehman, table: rows}, settings: {decision_values: true}}
  kernel_hypertangent: {type: model_reader, settings: {path: models/kernel_hypertangent.kfmodel}}
  by_kernel_hypertangent: {type: predictor, inputs: {model: kernel_hypertangent, table: rows}, settings: {decision_values: true}}
  gram: {type: parquet_reader, settings: {path: data/gram.parquet}}
  kernel_precomputed: {type: model_reader, settings: {path: models/kernel_precomputed.kfmodel}}
  by_kernel_precomputed: {type: predictor, inputs: {model: kernel_precomputed, table: gram}, settings: {decision_values: true}}
  kernel_sum: {type: model_reader, settings: {path: models/kernel_sum.kfmodel}}
  by_kernel_sum: {type: predictor, inputs: {model: kernel_sum, table: rows}, settings: {decision_values: true}}
  kernel_product: {type: model_reader, settings: {path: models/kernel_product.kfmodel}}
  by_kernel_product: {type: predictor, inputs: {model: kernel_product, table: rows}, settings: {decision_values: true}}
  kernel_multiple: {type: model_reader, settings: {path: models/kernel_multiple.kfmodel}}
  by_kernel_multiple: {type: predictor, inputs: {model: kernel_multiple, table: rows}, settings: {decision_values: true}}
  normalizer: {type: model_reader, settings: {path: models/normalizer.kfmodel}}
  by_normalizer: {type: normalizer_apply, inputs: {model: normalizer, table: rows}}
  gaps: {type: parquet_reader, settings: {path: data/gaps.parquet}}
  missing_value: {type: model_reader, settings: {path: models/missing_value.kfmodel}}
  by_missing_value: {type: missing_value_apply, inputs: {model: missing_value, table: gaps}}
  one_to_many: {type: model_reader, settings: {path: models/one_to_many.kfmodel}}
  by_one_to_many: {type: one_to_many_apply, inputs: {model: one_to_many, table: rows}}
  numbered: {type: parquet_reader, settings: {path: data/numbered.parquet}}
  numbered_svm: {type: model_reader, settings: {path: models/numbered_svm.kfmodel}}
  by_numbered_svm: {type: predictor, inputs: {model: numbered_svm, table: numbered}}
  voting_svm: {type: model_reader, settings: {path: models/voting_svm.kfmodel}}
  by_voting_svm: {type: predictor, inputs: {model: voting_svm, table: numbered}}
  scaled_svm: {type: model_reader, settings: {path: models/scaled_svm.kfmodel}}
  by_scaled_svm: {type: predictor, inputs: {model: scaled_svm, table: numbered}}
