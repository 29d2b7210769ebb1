format: 1
name: 11. A graph kernel
description: >-
  Alcohols and ethers have the same atoms. A graph kernel sees how they are joined.
nodes:
  molecules:
    type: table_creator
    label: Molecules
    settings:
      columns: [bonds, atoms, family]
      rows:
        - [1-2-3 1-4, "1:C 2:C 3:C 4:O", alcohol]
        - [1-2-3 2-4, "1:C 2:C 3:C 4:O", alcohol]
        - [1-2-3-4, "1:C 2:O 3:C 4:C", ether]
        - [1-2-3-4 1-5, "1:C 2:C 3:C 4:C 5:O", alcohol]
        - [1-2-3-4 2-5, "1:C 2:C 3:C 4:C 5:O", alcohol]
        - [1-2-3-4-5, "1:C 2:O 3:C 4:C 5:C", ether]
        - [1-2-3-4-5, "1:C 2:C 3:O 4:C 5:C", ether]
        - [1-2-3-4-5 1-6, "1:C 2:C 3:C 4:C 5:C 6:O", alcohol]
        - [1-2-3-4-5 2-6, "1:C 2:C 3:C 4:C 5:C 6:O", alcohol]
        - [1-2-3-4-5 3-6, "1:C 2:C 3:C 4:C 5:C 6:O", alcohol]
        - [1-2-3-4-5-6, "1:C 2:O 3:C 4:C 5:C 6:C", ether]
        - [1-2-3-4-5-6, "1:C 2:C 3:O 4:C 5:C 6:C", ether]
        - [1-2-3-4-5-6 1-7, "1:C 2:C 3:C 4:C 5:C 6:C 7:O", alcohol]
        - [1-2-3-4-5-6 2-7, "1:C 2:C 3:C 4:C 5:C 6:C 7:O", alcohol]
        - [1-2-3-4-5-6 3-7, "1:C 2:C 3:C 4:C 5:C 6:C 7:O", alcohol]
        - [1-2-3-4-5-6-7, "1:C 2:O 3:C 4:C 5:C 6:C 7:C", ether]
        - [1-2-3-4-5-6-7, "1:C 2:C 3:O 4:C 5:C 6:C 7:C", ether]
        - [1-2-3-4-5-6-7, "1:C 2:C 3:C 4:O 5:C 6:C 7:C", ether]
        - [1-2-3-4-5-6-7 1-8, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:O", alcohol]
        - [1-2-3-4-5-6-7 2-8, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:O", alcohol]
        - [1-2-3-4-5-6-7 3-8, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:O", alcohol]
        - [1-2-3-4-5-6-7 4-8, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:O", alcohol]
        - [1-2-3-4-5-6-7-8, "1:C 2:O 3:C 4:C 5:C 6:C 7:C 8:C", ether]
        - [1-2-3-4-5-6-7-8, "1:C 2:C 3:O 4:C 5:C 6:C 7:C 8:C", ether]
        - [1-2-3-4-5-6-7-8, "1:C 2:C 3:C 4:O 5:C 6:C 7:C 8:C", ether]
        - [1-2-3-4-5-6-7-8 1-9, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:C 9:O", alcohol]
        - [1-2-3-4-5-6-7-8 2-9, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:C 9:O", alcohol]
        - [1-2-3-4-5-6-7-8 3-9, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:C 9:O", alcohol]
        - [1-2-3-4-5-6-7-8 4-9, "1:C 2:C 3:C 4:C 5:C 6:C 7:C 8:C 9:O", alcohol]
        - [1-2-3-4-5-6-7-8-9, "1:C 2:O 3:C 4:C 5:C 6:C 7:C 8:C 9:C", ether]
        - [1-2-3-4-5-6-7-8-9, "1:C 2:C 3:O 4:C 5:C 6:C 7:C 8:C 9:C", ether]
        - [1-2-3-4-5-6-7-8-9, "1:C 2:C 3:C 4:O 5:C 6:C 7:C 8:C 9:C", ether]
        - [1-2-3-4-5-6-7-8-9, "1:C 2:C 3:C 4:C 5:O 6:C 7:C 8:C 9:C", ether]
    position: [0, 105]
  split:
    type: partitioner
    inputs: {table: molecules}
    settings: {fraction: 0.5, sampling: stratified, column: family}
    position: [160, 0]
  learn:
    type: svm_learner
    label: Graph SVM
    inputs: {table: split.train}
    settings:
      target: family
      kernel: {type: weisfeiler_lehman, column: bonds, labels: atoms, iterations: 1}
      overlap_penalty: 100
    position: [320, -17]
  predict:
    type: predictor
    inputs: {model: learn, table: split.test}
    position: [480, 0]
  score:
    type: scorer
    inputs: {table: predict}
    position: [640, 0]
  pca:
    type: kernel_pca
    inputs: {table: molecules}
    settings:
      kernel: {type: weisfeiler_lehman, column: bonds, labels: atoms, iterations: 1}
      components: 2
    position: [160, 175]
  map:
    type: scatter_plot
    label: Graphs as points
    inputs: {table: pca.components}
    settings: {color: family}
    position: [320, 175]
annotations:
  - text: >-
      Each row is a molecule without its hydrogens: bonds between numbered atoms. In an alcohol
      the oxygen has one neighbour, in an ether two. The Weisfeiler-Lehman kernel labels each atom
      by its neighbours' labels, and counts the labels that two graphs share.
    position: [-460, -77]
    size: [380, 110]
    color: blue
  - text: >-
      Trained on 16 molecules, the SVM gets the other 17 right. Kernel PCA lays the graphs out in
      a plane, where the families fall apart.
    position: [-460, 43]
    size: [380, 80]
    color: yellow
  - text: >-
      Try: set iterations to 0 in both nodes. The kernel then only counts atoms, and cannot tell
      the families apart.
    position: [-460, 133]
    size: [380, 60]
    color: green
