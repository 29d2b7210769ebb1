"""The SQL Writer node."""

from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    ColumnType,
    Context,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Table,
    Writer,
)
from kernelflow.extend.provisional import vectors_as_text
from kernelflow_nodes.databases.address import Address


class SqlWriter(Writer):
    """Writes a table into a database.

    All rows are written or none: a write that fails or is cancelled leaves the old table whole.
    An SQLite file is made if need be. Row ids are not written.

    A password never goes into the workflow. Put the same URL, with the password, into an
    environment variable whose name begins with KERNELFLOW_DATABASE. A server on another machine
    must be named there even if it needs no password.
    """

    model_config = ConfigDict(hide_input_in_errors=True)

    info = NodeInfo(
        "SQL Writer",
        "Files",
        "database-edit-outline",
        ("database", "db", "save", "insert", "sqlite", "postgresql"),
    )
    inputs = {"table": Port(TABLE, "The rows to write.")}
    metrics = {"rows": "The number of rows written."}
    # No setting here: `if_exists` says what may be replaced.
    overwrite_input: ClassVar[bool] = False  # type: ignore[misc]

    connection: Address
    table_name: str = Field(min_length=1, description="The table to write, without quotes.")
    if_exists: Literal["fail", "replace", "append"] = Field(
        default="fail",
        title="If the table exists",
        description="Replacing also drops its indexes and grants. Appending goes by column names.",
    )
    schema_name: Annotated[str | None, Automatic("the database's default"), Advanced()] = Field(
        default=None, description="The schema that the table is in."
    )

    def configure(self, table: Schema) -> Specs:
        if table.complete and not table.columns:
            raise NodeError("The table has no columns, and a database needs one. Keep a column.")
        return {}

    def execute(self, context: Context, table: Table) -> Outputs:
        from kernelflow_nodes.databases.session import Session
        from kernelflow_nodes.databases.writing import write

        for name in table.schema.names(ColumnType.DATE):
            if table.column(name).dt.nanosecond.any():
                context.warn(f"Column '{name}' has nanoseconds, which were cut to microseconds.")
        table, warnings = vectors_as_text(table)
        context.warnings += warnings
        session, frame = Session(self.connection, context, creates_file=True), table.to_pandas()
        session.run(
            lambda: write(session, frame, self.schema_name, self.table_name, self.if_exists)
        )
        context.record(rows=len(table))
        return {}
