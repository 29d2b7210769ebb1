"""The Pass Through node."""

from kernelflow.extend import (
    TABLE,
    Context,
    NodeInfo,
    Outputs,
    Port,
    RowWiseNode,
    Schema,
    Specs,
    Table,
)
from kernelflow.extend.provisional import Sources


class PassThrough(RowWiseNode):
    """Hands its table on unchanged.

    In an imported workflow it stands for a node that changes no cell, such as KNIME's Color
    Manager. It can be deleted.
    """

    info = NodeInfo("Pass Through", "Imported", "arrow-right", ("KNIME", "color manager", "no-op"))
    inputs = {"table": Port(TABLE, "Any rows.")}
    outputs = {"table": Port(TABLE, "The same rows.")}

    def sources(self, table: Schema) -> Sources:
        return {}

    def configure(self, table: Schema) -> Specs:
        return {"table": table}

    def execute(self, context: Context, table: Table) -> Outputs:
        return {"table": table}
