format: 1
name: 10. String and Fisher kernels on DNA
description: >-
  An SVM finds promoters with no numeric features, only a likeness between sequences.
nodes:
  read:
    type: csv_reader
    label: 106 sequences
    settings: {path: ../data/promoters.csv}
    position: [0, 105]
  spectrum:
    type: svm_learner
    label: Spectrum SVM
    inputs: {table: read}
    settings: {target: class, kernel: {type: spectrum, length: 4}}
    position: [180, 20]
  fisher:
    type: svm_learner
    label: Fisher SVM
    inputs: {table: read}
    settings: {target: class, kernel: {type: fisher_markov, order: 3}}
    position: [180, 190]
  compare:
    type: test_and_score
    label: Ten folds
    inputs: {models: [spectrum, fisher]}
    settings: {sampling: stratified, column: class}
    position: [360, 105]
annotations:
  - text: >-
      Each row is 57 letters of E. coli DNA, and half are promoters, where the reading of a gene
      starts. The spectrum kernel counts the runs of 4 letters that two sequences share. The
      Fisher kernel fits a Markov chain to the training sequences, and compares how each would
      pull on its probabilities.
    position: [-460, -77]
    size: [380, 130]
    color: blue
  - text: >-
      Over ten folds the spectrum kernel gets 93.4% right, and the Fisher kernel 95.5%. With 106
      rows, the two cannot be told apart.
    position: [-460, 63]
    size: [380, 80]
    color: yellow
  - text: >-
      Try: set the spectrum's length to 1, so that only the letters' counts matter. Then try the
      subsequence kernel, which allows gaps.
    position: [-460, 153]
    size: [380, 80]
    color: green
