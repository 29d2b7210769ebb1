format: 1
name: The nodes for databases, for the conformance tests
variables:
  longest: 5.0
nodes:
  iris: {type: csv_reader, settings: {path: data/iris.csv}}
  write:
    type: sql_writer
    inputs: {table: iris}
    settings: {connection: 'sqlite:///output/flowers.db', table_name: iris, if_exists: replace}
  read:
    type: sql_reader
    settings:
      connection: sqlite:///output/flowers.db
      query: SELECT * FROM iris WHERE sepal_length <= ${longest} -- After ${write.rows} are written.
