format: 1
name: 8. SVM against logistic regression
description: >-
  Two losses on the same rows: nearly the same line, from very different weights.
nodes:
  points:
    type: data_generator
    label: Overlapping blobs
    settings: {shape: blobs, rows: 150, noise: 0.8}
    position: [0, 105]
  logistic:
    type: kernel_logistic_regression
    label: Logistic
    inputs: {table: points}
    settings: {kernel: linear, regularization: 1}
    position: [160, 210]
  svm:
    type: svm_learner
    label: SVM
    inputs: {table: points}
    settings: {kernel: linear, overlap_penalty: 1}
    position: [160, 0]
  svm_boundary:
    type: decision_boundary
    label: SVM’s line
    inputs: {model: svm, table: points}
    position: [360, -35]
  logistic_boundary:
    type: decision_boundary
    label: Logistic line
    inputs: {model: logistic, table: points}
    position: [360, 245]
  logistic_losses:
    type: loss_plot
    label: Logistic losses
    inputs: {model: logistic, table: points}
    position: [560, 175]
  svm_losses:
    type: loss_plot
    label: SVM’s losses
    inputs: {model: svm, table: points}
    position: [560, 35]
annotations:
  - text: >-
      Both methods minimise a loss plus a penalty on the weights. The SVM's hinge loss is 0 beyond
      the margin. The logistic loss never quite reaches 0. Both stand in for the count of
      mistakes, which is hard to minimise.
    position: [-460, -95]
    size: [380, 100]
    color: blue
  - text: >-
      The lines nearly coincide, and each gets 13 rows wrong. But the SVM rests on 36 rows, and
      logistic regression on all 150. In return, its decision value is the log-odds.
    position: [-460, 15]
    size: [380, 100]
    color: yellow
  - text: >-
      Try: in the SVM's loss plot, hold Shift and drag over the rows with a margin up to 1. Then
      look at the SVM's line: they are the ringed ones.
    position: [-460, 125]
    size: [380, 80]
    color: green
