format: 1
name: What is a definition about?
description: Turn texts into vectors of words, cross-validate a linear SVM on them, and see which words count.
nodes:
  read:
    type: csv_reader
    settings: {path: data/definitions.csv}
  words:
    type: text_vectorizer
    inputs: {table: read}
    settings: {column: definition}
  svm:
    type: svm_learner
    inputs: {table: words.table}
    settings: {target: topic, kernel: linear, multiclass: one_vs_rest}
  validate:
    type: test_and_score
    inputs: {models: [svm]}
    settings: {folds: 5}
  score:
    type: scorer
    inputs: {table: validate.predictions}
  save:
    type: model_writer
    inputs: {model: validate.model}
    settings: {path: output/topics.kfmodel}
