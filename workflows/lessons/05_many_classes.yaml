format: 1
name: 5. One-vs-rest and one-vs-one
description: >-
  Two ways to tell three species of iris apart with machines that know only two classes.
nodes:
  read:
    type: csv_reader
    label: Iris
    settings: {path: ../data/iris.csv}
    position: [0, 87]
  rest:
    type: svm_learner
    label: One-vs-rest
    inputs: {table: read}
    settings:
      features: [petal_length, petal_width]
      kernel: linear
      overlap_penalty: 10
      multiclass: one_vs_rest
    position: [160, 0]
  rest_boundary:
    type: decision_boundary
    label: Its regions
    inputs: {model: rest, table: read}
    position: [320, 0]
  pairs:
    type: svm_learner
    label: One-vs-one
    inputs: {table: read}
    settings:
      features: [petal_length, petal_width]
      kernel: linear
      overlap_penalty: 10
      multiclass: one_vs_one
    position: [160, 175]
  pairs_boundary:
    type: decision_boundary
    label: Its regions
    inputs: {model: pairs, table: read}
    position: [320, 175]
annotations:
  - text: >-
      An SVM knows two classes. For more, one-vs-rest trains a machine for each class, and the
      largest decision value wins. One-vs-one trains a machine for each pair, and they vote.
    position: [-460, -60]
    size: [380, 100]
    color: blue
  - text: >-
      Versicolor lies between the others, so no line cuts it from the rest: its machine gives up,
      with w = 0. Each pair is easy to split, and one-vs-one needs 17 support vectors.
    position: [-460, 50]
    size: [380, 80]
    color: yellow
  - text: >-
      Try: give the one-vs-rest learner the RBF kernel, which can enclose versicolor. A learner's
      Model tab lists its machines.
    position: [-460, 140]
    size: [380, 80]
    color: green
