# Each way that format 1 has to say something.
format: 1
name: Größe, <b>$x$</b>
description: |
  Two lines,
  the second with a colon: here.
variables:
  penalty: 1e1
  file: iris
  wide: &wide {type: RBF, sigma: 2}
nodes:
  read:
    type: CSV Reader
    label: The flowers
    description: 150 rows
    settings:
      path: data\${file}.csv
      delimiter:
    position: [0, -20.5]
  2020:
    type: math_formula
    inputs: {table: read.table}
    settings: {column: '$${file}', formula: $petal_width$ ^ 2}
  prepare:
    type: component
    inputs: {rows: 2020}
    settings: {share: .5}
    workflow: parts/prepare.yaml
  classify:
    type: component
    inputs: {train: prepare.train, test: prepare.test}
    settings: {cost: '${penalty}'}
    workflow:
      variables: {cost: 1}
      nodes:
        train: {type: component_input}
        test: {type: component_input}
        learn:
          type: svm_learner
          inputs: {table: train}
          settings:
            overlap_penalty: ${cost}
            kernel: {<<: *wide, sigma: 1}
            multiclass: One-vs-Rest
        predict: {type: predictor, inputs: {model: learn, table: test}}
        predictions: {type: component_output, inputs: {value: predict}}
  score: {type: scorer, inputs: {table: classify}}
  again:
    type: svm_learner
    inputs: {table: prepare}
    settings:
      kernel: linear
      features: sepal_width
      overlap_penalty: ${score.accuracy}
annotations:
  - {text: A note, position: [0, 100], size: [200, 80], color: blue}
