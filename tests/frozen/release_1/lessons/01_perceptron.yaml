format: 1
name: 1. The perceptron, primal and dual
description: >-
  The oldest learner of a separating line, in two forms that make the same mistakes.
variables:
  features: [petal_length, petal_width]
nodes:
  read:
    type: csv_reader
    label: Iris
    settings: {path: ../data/iris.csv}
    position: [0, 105]
  two:
    type: row_filter
    label: Two species
    inputs: {table: read}
    settings: {column: species, operator: not_equals, value: virginica}
    position: [160, 105]
  dual:
    type: perceptron_learner
    label: Dual form
    inputs: {table: two}
    settings:
      form: dual
      features: ${features}
      max_epochs: 1000
    position: [320, 175]
  hard_rows:
    type: scatter_plot
    label: Rows by α
    inputs: {table: dual.alphas}
    settings: {x: petal_length, y: petal_width, color: Alpha}
    position: [480, 175]
  primal:
    type: perceptron_learner
    label: Primal form
    inputs: {table: two}
    settings:
      form: primal
      features: ${features}
      max_epochs: 1000
    position: [320, 0]
  boundary:
    type: decision_boundary
    label: The line
    inputs: {model: primal, table: two}
    position: [480, 35]
annotations:
  - text: >-
      The perceptron goes through the rows again and again. On each mistake it moves its line
      towards the row. The primal form keeps the line's weights; the dual form keeps only α, how
      often each row was a mistake.
    position: [-460, -60]
    size: [380, 100]
    color: blue
  - text: >-
      Execute all (Shift+F7). Both forms make the same 7 mistakes in 5 epochs. The line separates
      the species, but with no care for the room on either side. Most rows have α = 0: they played
      no part.
    position: [-460, 50]
    size: [380, 100]
    color: yellow
  - text: >-
      Try: set the variable features to [sepal_length, sepal_width]. The gap is much narrower
      there, and it takes 737 epochs.
    position: [-460, 160]
    size: [380, 80]
    color: green
