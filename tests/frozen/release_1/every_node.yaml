format: 1
name: Every node at least once, for the conformance tests
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv, delimiter: comma, missing: [NA]}}
  split: {type: partitioner, inputs: {table: read}, settings: {sampling: stratified}}
  normalize: {type: normalizer, inputs: {table: split.train}, settings: {exclude: [petal_width]}}
  apply: {type: normalizer_apply, inputs: {model: normalize.model, table: split.test}}
  restore: {type: denormalizer, inputs: {model: normalize.model, table: apply}}
  learn:
    type: svm_learner
    inputs: {table: normalize}
    settings: {kernel: {type: polynomial, power: 3.0}, class_weights: {setosa: 2}, probabilities: true}
  predict: {type: predictor, inputs: {model: learn, table: apply}}
  explain:
    type: predictor
    inputs: {model: learn, table: apply}
    settings: {decision_values: true, probabilities: true}
  score: {type: scorer, inputs: {table: explain}}
  regress: {type: svr_learner, inputs: {table: normalize}, settings: {nu: 0.4}}
  estimate: {type: predictor, inputs: {model: regress, table: apply}}
  measure: {type: numeric_scorer, inputs: {table: estimate}}
  enclose: {type: one_class_svm, inputs: {table: normalize}, settings: {nu: 0.1}}
  detect: {type: predictor, inputs: {model: enclose, table: apply}}
  write: {type: csv_writer, inputs: {table: predict}, settings: {path: output/predictions.csv}}
  save: {type: model_writer, inputs: {model: learn}, settings: {path: output/svm.kfmodel}}
  load: {type: model_reader, settings: {path: models/iris_svm.kfmodel}}
  mend: {type: missing_value, inputs: {table: split.train}, settings: {text: most_frequent, per_column: {petal_width: median}, values: {sepal_width: 3}}}
  mend_test: {type: missing_value_apply, inputs: {model: mend.model, table: split.test}}
  encode: {type: one_to_many, inputs: {table: mend}}
  encode_test: {type: one_to_many_apply, inputs: {model: encode.model, table: mend_test}}
  roc: {type: roc_curve, inputs: {table: explain}}
  typed:
    type: table_creator
    settings:
      columns: [species, code, rare, found]
      rows: [[setosa, 1, true, 1935-06-01], [virginica, null, false, 1936-07-02], [pumila, 3, true, null]]
      column_types: {found: date}
  join: {type: joiner, inputs: {left: read, right: typed}, settings: {join: full}}
  stack: {type: concatenate, inputs: {first: join, second: split.test}}
  narrow: {type: column_filter, inputs: {table: explain}, settings: {exclude: [sepal_width]}}
  rename: {type: column_renamer, inputs: {table: narrow}, settings: {names: {species: kind}}}
  spell: {type: number_to_string, inputs: {table: join}, settings: {columns: [code]}}
  parse: {type: string_to_number, inputs: {table: spell}, settings: {columns: [code, rare]}}
  area: {type: math_formula, inputs: {table: join}, settings: {formula: petal_length * $petal_width$}}
  large: {type: row_filter, inputs: {table: area}, settings: {column: result, operator: at_least, value: 0.3}}
  sort: {type: sorter, inputs: {table: stack}, settings: {columns: [rare, found], order: descending}}
  shuffle: {type: shuffle, inputs: {table: sort}}
  balance: {type: equal_size_sampling, inputs: {table: large}}
  group:
    type: group_by
    inputs: {table: join}
    settings: {groups: [rare], per_column: {code: [mean, sum], found: min, species: unique_count}}
  describe: {type: statistics, inputs: {table: join}}
  to_excel: {type: excel_writer, inputs: {table: join}, settings: {path: output/joined.xlsx}}
  to_parquet: {type: parquet_writer, inputs: {table: join}, settings: {path: output/joined.parquet}}
  from_excel: {type: excel_reader, settings: {path: data/iris.xlsx, sheet: 1}}
  from_parquet: {type: parquet_reader, settings: {path: data/iris.parquet}}
