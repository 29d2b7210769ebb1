learners:
  - [mlp_learner, {target: class, neurons: 4, max_epochs: 5}]
  - [mlp_learner, {target: count, neurons: 3, hidden_layers: 2, max_epochs: 5}]
  - [k_means, {attempts: 2}]
steps:
  - [k_means, {features: [a, b], attempts: 2}, [a]]
  - [pca, {features: [a, b, count], remove_originals: true}, [PC1, PC2]]
