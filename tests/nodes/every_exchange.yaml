format: 1
name: The nodes for other tools' files, for the conformance tests
nodes:
  frozen:
    type: placeholder
    settings: {stands_for: Rule Engine, frozen: exchange/frozen.parquet, output_ports: [table]}
  colored: {type: pass_through, inputs: {table: frozen}}
