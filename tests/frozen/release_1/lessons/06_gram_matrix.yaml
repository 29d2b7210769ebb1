format: 1
name: 6. The Gram matrix
description: >-
  All that a kernel method knows of its rows: how alike each pair is.
nodes:
  points:
    type: table_creator
    label: Ten points
    settings:
      columns: [x1, x2]
      rows:
        - [0.856, 0.885]
        - [-0.313, -0.435]
        - [-0.878, -0.105]
        - [0.344, -0.777]
        - [0.382, 0.874]
        - [0.494, 0.599]
        - [0.854, 0.777]
        - [0.764, -1.085]
        - [-1.276, -1.502]
        - [-2.218, -0.173]
    position: [0, 105]
  scatter:
    type: scatter_plot
    label: The points
    inputs: {table: points}
    position: [200, 0]
  gram:
    type: gram_matrix
    label: RBF, gamma 0.2
    inputs: {table: points}
    settings: {kernel: {type: rbf, gamma: 0.2}}
    position: [200, 175]
annotations:
  - text: >-
      The Gram matrix holds the kernel for every pair of rows. A kernel method sees nothing else
      of the data. A valid kernel gives a symmetric matrix with no negative eigenvalue: that is
      Mercer's condition.
    position: [-460, -60]
    size: [380, 100]
    color: blue
  - text: >-
      Select the Gram matrix, and press F10 to enlarge its heat map. Rows 0 and 6 nearly coincide,
      so their entry is 0.998. Rows 0 and 9 lie far apart: 0.121. The eigenvalues fall fast, and
      all are positive.
    position: [-460, 50]
    size: [380, 100]
    color: yellow
  - text: >-
      Try: set gamma to 100. Little but the diagonal is left, and a model could only memorise.
      Then choose the hypertangent kernel, which fails Mercer's condition.
    position: [-460, 160]
    size: [380, 80]
    color: green
