format: 1
nodes:
  read: {type: csv_reader, settings: {path: data/penguins.csv}}
  roles: {type: column_roles, inputs: {table: read}, settings: {ids: [year], ignored: [island]}}
