format: 1
name: 7. The sine and its kernel components
description: >-
  An RBF kernel finds sin(x₁x₂) without being told of it, and Kernel PCA shows where.
nodes:
  points:
    type: data_generator
    label: Sine example
    settings: {shape: sine, rows: 11000}
    position: [0, 105]
  split:
    type: partitioner
    label: 1,000 to train
    inputs: {table: points}
    settings: {rows: 1000, sampling: first}
    position: [160, 105]
  learn:
    type: svm_learner
    label: RBF SVM
    inputs: {table: split.train}
    settings: {kernel: {type: rbf, gamma: 0.2}}
    position: [320, -35]
  predict:
    type: predictor
    inputs: {model: learn, table: split.test}
    position: [480, 105]
  score:
    type: scorer
    label: Test accuracy
    inputs: {table: predict}
    position: [640, 105]
  boundary:
    type: decision_boundary
    label: What it learnt
    inputs: {model: learn, table: split.train}
    position: [480, -35]
  pca:
    type: kernel_pca
    label: Uncentred PCA
    inputs: {table: split.train}
    settings: {kernel: {type: rbf, gamma: 0.2}, components: 6, center: false}
    position: [320, 245]
  signal:
    type: math_formula
    label: The true signal
    inputs: {table: pca.components}
    settings: {formula: sin(x1 * x2), column: signal}
    position: [480, 245]
  component:
    type: scatter_plot
    label: PC against signal
    inputs: {table: signal}
    settings: {x: signal, y: PC6}
    position: [640, 245]
annotations:
  - text: >-
      Here y is 1 with a probability that rises with sin(x₁x₂). Even knowing that, no rule gets
      more than 77.4% right on average. The SVM is told only x₁ and x₂.
    position: [-460, -95]
    size: [380, 80]
    color: blue
  - text: >-
      It gets 76% of 10,000 new rows right. The signal lies in the kernel's components: PC6
      alone correlates −0.61 with it. PC4 to PC6 have similar eigenvalues, so which of them
      carries the most is chance.
    position: [-460, -5]
    size: [380, 100]
    color: yellow
  - text: >-
      Try: plot PC4 and PC1 against the signal. Change the generator's seed, and find the best
      component again. Give the SVM a linear kernel.
    position: [-460, 105]
    size: [380, 80]
    color: green
