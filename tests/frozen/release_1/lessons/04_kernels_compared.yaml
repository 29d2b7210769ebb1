format: 1
name: 4. Kernels compared
description: >-
  Linear, polynomial, RBF and Matérn kernels on the same two moons.
variables:
  penalty: 10
nodes:
  points:
    type: data_generator
    label: Two moons
    settings: {shape: moons, rows: 150, noise: 0.2}
    position: [0, 105]
  linear:
    type: svm_learner
    label: Linear
    inputs: {table: points}
    settings:
      kernel: linear
      overlap_penalty: ${penalty}
    position: [160, -17]
  linear_boundary:
    type: decision_boundary
    label: Linear boundary
    inputs: {model: linear, table: points}
    position: [320, 35]
  polynomial:
    type: svm_learner
    label: Cubic
    inputs: {table: points}
    settings:
      kernel: {type: polynomial, power: 3}
      overlap_penalty: ${penalty}
    position: [480, -17]
  polynomial_boundary:
    type: decision_boundary
    label: Cubic boundary
    inputs: {model: polynomial, table: points}
    position: [640, 35]
  rbf:
    type: svm_learner
    label: RBF
    inputs: {table: points}
    settings:
      kernel: {type: rbf, sigma: 0.5}
      overlap_penalty: ${penalty}
    position: [160, 210]
  rbf_boundary:
    type: decision_boundary
    label: RBF boundary
    inputs: {model: rbf, table: points}
    position: [320, 175]
  matern:
    type: svm_learner
    label: Matérn
    inputs: {table: points}
    settings:
      kernel: {type: matern, nu: 0.5, rho: 0.5}
      overlap_penalty: ${penalty}
    position: [480, 210]
  matern_boundary:
    type: decision_boundary
    label: Matérn boundary
    inputs: {model: matern, table: points}
    position: [640, 175]
annotations:
  - text: >-
      A kernel says how alike two rows are, and so which boundaries count as simple. All four SVMs
      get the same rows and the same overlap penalty.
    position: [-460, -77]
    size: [380, 80]
    color: blue
  - text: >-
      The line cannot follow the moons. The cubic can, and runs on far from the data. The RBF
      bends smoothly around the rows. This Matérn kernel is rough, and needs the most support
      vectors: 58.
    position: [-460, 13]
    size: [380, 100]
    color: yellow
  - text: >-
      Try: in live mode (Ctrl+F7), open the RBF boundary in its own window and drag sigma. Near
      0.1 it draws islands around the rows; at 10 it is almost a line.
    position: [-460, 123]
    size: [380, 80]
    color: green
