format: 1
name: Read, normalize, partition and write
variables:
  folder: .
nodes:
  read: {type: csv_reader, settings: {path: '${folder}/rows.csv'}}
  normalize: {type: normalizer, inputs: {table: read}}
  split: {type: partitioner, inputs: {table: normalize}}
  train: {type: csv_writer, inputs: {table: split.train}, settings: {path: '${folder}/train.csv'}}
  test: {type: csv_writer, inputs: {table: split.test}, settings: {path: '${folder}/test.csv'}}
