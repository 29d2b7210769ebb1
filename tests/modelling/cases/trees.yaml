learners:
  - [decision_tree_learner, {target: class, features: [gappy, size, count]}]
  - [decision_tree_learner, {target: count}]
  - [random_forest_learner, {target: class, trees: 5, features: [gappy, size]}]
  - [random_forest_learner, {target: count, trees: 5}]
  - [gradient_boosting_learner, {target: class, rounds: 5, features: [gappy, size]}]
  - [gradient_boosting_learner, {target: count, rounds: 5}]
gaps: [tree_thresholds]
positions:
  - tree_roots
  - tree_features
  - tree_child_counts
  - tree_first_children
  - tree_table_starts
  - node_classes
