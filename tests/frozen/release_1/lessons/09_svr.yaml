format: 1
name: 9. Support vector regression
description: >-
  A tube around a curve: only the rows on its edge or outside it count.
nodes:
  points:
    type: data_generator
    label: Random numbers
    settings: {shape: sine, rows: 100}
    position: [0, 105]
  wave:
    type: math_formula
    label: A noisy wave
    inputs: {table: points}
    settings: {formula: sin(2 * x1) + 0.2 * x2, column: height}
    position: [160, 105]
  ridge:
    type: kernel_ridge_regression
    label: Kernel ridge
    inputs: {table: wave}
    settings:
      target: height
      features: [x1]
      kernel: {type: rbf, sigma: 0.7}
      regularization: 0.1
    position: [320, 210]
  curve:
    type: svr_tube
    label: Its curve
    inputs: {model: ridge, table: wave}
    position: [480, 175]
  svr:
    type: svr_learner
    label: SVR
    inputs: {table: wave}
    settings:
      target: height
      features: [x1]
      kernel: {type: rbf, sigma: 0.7}
      overlap_penalty: 10
      epsilon: 0.25
    position: [320, 0]
  tube:
    type: svr_tube
    label: Its tube
    inputs: {model: svr, table: wave}
    position: [480, 35]
annotations:
  - text: >-
      Support vector regression lays a tube of half-width ε around its curve. Errors inside the
      tube cost nothing, and those outside cost in proportion to how far they stick out.
    position: [-460, -60]
    size: [380, 100]
    color: blue
  - text: >-
      With ε = 0.25, only 20 of the 100 rows are support vectors: those on the tube's edge or
      beyond. Kernel ridge regression finds much the same curve, but needs every row.
    position: [-460, 50]
    size: [380, 100]
    color: yellow
  - text: >-
      Try: in live mode (Ctrl+F7), open the tube in its own window and drag epsilon. A wider tube
      needs fewer rows, and flattens the wave.
    position: [-460, 160]
    size: [380, 80]
    color: green
