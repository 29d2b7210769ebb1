learners:
  - [linear_regression_learner, {target: count, features: [a, b, size]}]
  - [logistic_regression_learner, {target: class, features: [a, b, size]}]
  - [naive_bayes_learner, {target: class, features: [a, gappy, size]}]
  - [baseline_learner, {target: class}]
  - [baseline_learner, {target: count}]
gaps: [class_means]
