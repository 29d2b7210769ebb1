"""The SQL Reader node."""

from typing import Annotated

from pydantic import ConfigDict, Field

from kernelflow.extend import TABLE, Context, Node, NodeInfo, Outputs, Port, Specs
from kernelflow.extend.provisional import Bound, Code
from kernelflow_nodes.databases.address import Address, backend_of
from kernelflow_nodes.databases.query import Query

_EXAMPLE = "SELECT name, age\nFROM customers\nWHERE age >= ${youngest}"


class SqlReader(Node):
    """Reads the rows of a query from a database.

    It asks the database in every run, connects at no other time, and never changes anything. Its
    columns are known once it has run. Variables go to the database as values, never as SQL.

    A password never goes into the workflow. Put the same URL, with the password, into an
    environment variable whose name begins with KERNELFLOW_DATABASE. A server on another machine
    must be named there even if it needs no password.
    """

    model_config = ConfigDict(hide_input_in_errors=True)

    info = NodeInfo(
        "SQL Reader",
        "Files",
        "database-search-outline",
        ("database", "db", "query", "select", "sqlite", "postgresql"),
    )
    outputs = {"table": Port(TABLE, "The query's rows.")}
    metrics = {"rows": "The number of rows read.", "columns": "The number of columns."}
    volatile = True

    connection: Address
    query: Annotated[str, Code("sql", _EXAMPLE), Bound()] = Field(
        description="One SELECT statement. Without ORDER BY, the rows may come in any order."
    )

    def configure(self) -> Specs:
        self._parsed()
        return {}

    def execute(self, context: Context) -> Outputs:
        from kernelflow_nodes.databases.cells import table_from
        from kernelflow_nodes.databases.reading import fetch
        from kernelflow_nodes.databases.session import Session

        query, session = self._parsed(), Session(self.connection, context)
        table = table_from(session.run(lambda: fetch(session, query)), context.warn)
        context.record(rows=len(table), columns=len(table.schema.columns))
        return {"table": table}

    def _parsed(self) -> Query:
        return Query.parse(self.query, backend_of(self.connection))
