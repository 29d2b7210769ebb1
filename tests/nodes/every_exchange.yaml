format: 1
name: The nodes for other tools' files, for the conformance tests
nodes:
  frozen:
    type: placeholder
    settings: {stands_for: Rule Engine, frozen: exchange/frozen.parquet, output_ports: [table]}
  colored: {type: pass_through, inputs: {table: frozen}}
  weka: {type: arff_reader, settings: {path: files/plants.arff}}
  records: {type: json_reader, settings: {path: files/plants.js*, file_column: file}}
  sparse: {type: libsvm_reader, settings: {path: exchange/rows.libsvm}}
  write_sparse: {type: libsvm_writer, inputs: {table: sparse}, settings: {path: output/rows.libsvm}}
  libsvm: {type: libsvm_model_reader, settings: {path: exchange/rows.model}}
  named: {type: libsvm_model_reader, settings: {path: exchange/rows.model, features: [a, b, c]}}
  predict: {type: predictor, inputs: {model: libsvm, table: sparse}}
  normalize: {type: normalizer, inputs: {table: sparse}, settings: {exclude: [label]}}
  learn: {type: svm_learner, inputs: {table: normalize}, settings: {target: label}}
  write_pmml:
    type: pmml_writer
    inputs: {model: learn, normalizer: normalize.model}
    settings: {path: output/svm.pmml}
  pmml: {type: pmml_reader, settings: {path: exchange/line.pmml}}
  estimate: {type: predictor, inputs: {model: pmml, table: sparse}}
