"""The Python Script node."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, JsonValue

from kernelflow.extend import (
    TABLE,
    Advanced,
    Context,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Table,
    listing,
)
from kernelflow.extend.provisional import (
    Code,
    ReadsFiles,
    Script,
    Verbatim,
    check_python,
    required_files,
    run_python,
)

_EXAMPLE = "output = table.dropna()"


class PythonScript(Script):
    """Runs your own Python code on pandas DataFrames, in a process of its own.

    The inputs are the DataFrames `table`, `table_2` and `table_3`, and the result is the DataFrame
    that the code assigns to `output`. Rows keep their ids as long as they keep their index.
    Relative paths start at the workflow's folder. A script runs only once you have allowed it, and
    is never a part of a pipeline or a model file.
    """

    info = NodeInfo(
        "Python Script",
        "Scripts",
        "language-python",
        ("code", "pandas", "numpy", "dataframe", "snippet", "custom", "program"),
    )
    inputs = {
        "table": Port(TABLE, "The DataFrame 'table'.", optional=True, usual=True),
        "table_2": Port(TABLE, "The DataFrame 'table_2'.", optional=True),
        "table_3": Port(TABLE, "The DataFrame 'table_3'.", optional=True),
    }
    outputs = {"table": Port(TABLE, "The DataFrame 'output'.")}
    metrics = {"rows": "The number of rows.", "columns": "The number of columns."}

    code: Annotated[str, Code("python", _EXAMPLE), Verbatim()] = Field(
        description="Python that reads 'table' and assigns a DataFrame to 'output'."
    )
    variables: dict[str, JsonValue] = Field(
        default={},
        description="The dict 'variables' of the code, such as {limit: 5, city: '${city}'}.",
    )
    reads: Annotated[Path | None, ReadsFiles(), Advanced()] = Field(
        default=None,
        description="A file that the code reads, or a pattern for several. The script runs again "
        "when they change.",
    )
    seed: Annotated[int, Advanced()] = Field(
        default=42, ge=0, lt=2**32, description="For Python's random and numpy.random."
    )

    def configure(self, **tables: Schema) -> Specs:
        check_python(self.code)
        return {}

    def execute(self, context: Context, *, folder: Path, **tables: Table) -> Outputs:
        connected = {name: tables[name] for name in self.inputs if name in tables}
        table, files_read = run_python(
            context, self.code, connected, variables=self.variables, folder=folder, seed=self.seed
        )
        self._warn_of_unwatched(context, files_read, folder)
        context.record(rows=len(table), columns=len(table.schema.columns))
        return {"table": table}

    def _warn_of_unwatched(self, context: Context, files_read: list[Path], folder: Path) -> None:
        named = required_files(self.reads, "reads").values() if self.reads else ()
        watched = {path.resolve() for path in named}
        if others := [path for path in files_read if path not in watched]:
            names = (one.relative_to(folder) if folder in one.parents else one for one in others)
            context.warn(
                f"The script read {listing(one.as_posix() for one in names)}, and its result would "
                "be reused even after a change there. Name what it reads in the setting 'reads'."
            )
