format: 1
name: From texts to predictions
variables: {folder: ., ngram: 1}
nodes:
  train: {type: csv_reader, settings: {path: "${folder}/train.csv"}}
  test: {type: csv_reader, settings: {path: "${folder}/test.csv"}}
  words:
    type: text_vectorizer
    inputs: {table: train}
    settings: {column: text, longest_ngram: "${ngram}"}
  svm:
    type: svm_learner
    inputs: {table: words.table}
    settings: {target: label, kernel: linear, multiclass: one_vs_rest}
  whole: {type: pipeline, inputs: {model: svm}}
  predict: {type: predictor, inputs: {model: whole, table: test}}
  answers:
    type: column_filter
    inputs: {table: predict}
    settings: {columns: [label, Prediction (label)]}
  write: {type: csv_writer, inputs: {table: answers}, settings: {path: "${folder}/ours.csv"}}
