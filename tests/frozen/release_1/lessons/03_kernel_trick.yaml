format: 1
name: 3. The kernel trick
description: >-
  A linear SVM on squared features and a polynomial kernel on the raw ones are the same model.
nodes:
  points:
    type: data_generator
    label: Two circles
    settings: {shape: circles, rows: 120, noise: 0.1}
    position: [0, 105]
  map:
    type: polynomial_features
    label: Explicit map
    inputs: {table: points}
    settings: {power: 2, bias: 0}
    position: [160, 0]
  linear:
    type: svm_learner
    label: Linear SVM
    inputs: {table: map}
    settings: {kernel: linear, overlap_penalty: 10}
    position: [320, -35]
  plane:
    type: decision_boundary
    label: A flat cut
    inputs: {model: linear, table: map}
    position: [480, 0]
  kernel:
    type: svm_learner
    label: Kernel (x·z)²
    inputs: {table: points}
    settings: {kernel: {type: polynomial, power: 2, bias: 0}, overlap_penalty: 10}
    position: [320, 140]
  ellipse:
    type: decision_boundary
    label: An ellipse
    inputs: {model: kernel, table: points}
    position: [480, 175]
annotations:
  - text: >-
      No line separates two circles. But map each point to (x₁², x₂², √2 x₁x₂), and a plane does.
      The inner product of two mapped points is just (x·z)², so a kernel gets there without making
      the new columns.
    position: [-460, -95]
    size: [380, 100]
    color: blue
  - text: >-
      The two learners find the same 7 support vectors and the same margin, 0.292 wide. The flat
      cut among the squares is the ellipse among the points.
    position: [-460, 15]
    size: [380, 80]
    color: yellow
  - text: >-
      Try: give the map and the kernel power 6 and bias 1. The map then needs 28 columns, the
      kernel still reads 2, and the models still agree.
    position: [-460, 105]
    size: [380, 80]
    color: green
