format: 1
name: 2. Hard and soft margins
description: >-
  The widest street between two classes, and what the overlap penalty trades for it.
nodes:
  points:
    type: data_generator
    label: Two blobs
    settings: {shape: blobs, rows: 60, noise: 0.45}
    position: [0, 87]
  hard:
    type: svm_learner
    label: Hard margin
    inputs: {table: points}
    settings: {kernel: linear, overlap_penalty: .inf}
    position: [160, 0]
  hard_boundary:
    type: decision_boundary
    label: Its street
    inputs: {model: hard, table: points}
    position: [320, 0]
  soft:
    type: svm_learner
    label: Soft margin
    inputs: {table: points}
    settings: {kernel: linear, overlap_penalty: 0.1}
    position: [160, 175]
  soft_boundary:
    type: decision_boundary
    label: Its street
    inputs: {model: soft, table: points}
    position: [320, 175]
annotations:
  - text: >-
      Of all separating lines, an SVM takes the one with the widest margin. A hard margin allows
      no row inside it. A soft one lets rows in, and pays the overlap penalty C for each unit by
      which they intrude.
    position: [-460, -60]
    size: [380, 100]
    color: blue
  - text: >-
      The hard margin is 0.765 wide and rests on 2 support vectors, the ringed rows. With C = 0.1
      it is 1.73 wide and rests on 18, so no single row decides.
    position: [-460, 50]
    size: [380, 80]
    color: yellow
  - text: >-
      Try: turn on live mode (Ctrl+F7), open the soft boundary in its own window, select its
      learner and drag the overlap penalty. At a high C it becomes the hard margin.
    position: [-460, 140]
    size: [380, 100]
    color: green
