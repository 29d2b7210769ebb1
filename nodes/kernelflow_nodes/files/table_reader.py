"""What the readers of tables share: each reads one file, and this makes it read a pattern's too."""

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnType,
    Context,
    Node,
    NodeError,
    Outputs,
    Port,
    Schema,
    Specs,
    Summary,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import file_digest, is_pattern, required_files
from kernelflow_nodes.stacking import stack, stacked_schema

PREVIEW_ROWS = 50
# About how many cells are in memory at once, where a file is read in parts.
PART_CELLS = 1_000_000
PATH_HELP = "The file to read, or a pattern such as sales/*.csv for several with the same columns."
# A table's first rows, and what was found out about the file.
Glimpse = tuple[Table, dict[str, str]]


class TableReader(Node):
    outputs = {"table": Port(TABLE, "The rows, with ids from 0.")}
    metrics = {
        "rows": "The number of rows read.",
        "columns": "The number of columns.",
        "files": "For a pattern, the number of files. The other findings are the first file's.",
    }
    # What to do about a column that has another type in each of two files.
    type_cure: ClassVar[str] = "Read them with a node each, and convert the column."

    path: Path
    file_column: Annotated[str | None, Automatic("none"), Advanced()] = Field(
        default=None,
        min_length=1,
        description="The name of a first column that tells each row's file.",
    )

    @abstractmethod
    def schema_of(self, path: Path) -> Schema: ...

    @abstractmethod
    def read(self, context: Context, path: Path) -> Table: ...

    def parts_of(self, context: Context, path: Path) -> Iterator[Table]:
        """The same rows a part at a time, if the format allows that."""
        yield self.read(context, path)

    def parts(self, context: Context) -> Iterator[Table]:
        """The rows of all its files, for when they may not fit in memory. Their ids run on."""
        files, start = self._files(), 0
        for done, (name, path) in enumerate(files.items()):
            own = replace(context.part(done, len(files)), warnings=context.warnings)
            with self._naming(name):
                for part in self.parts_of(own, path):
                    frame = self._labelled(context, {name: part}).to_pandas()
                    yield Table(frame.set_axis(range(start, start + len(part))), part.schema)
                    start += len(part)

    def glimpse(self, path: Path) -> Glimpse | None:
        """None if only reading it all would tell."""
        return None

    def combine(self, context: Context, tables: dict[str, Table]) -> Table:
        """Several files' rows, in order."""
        schemas = {name: table.schema for name, table in tables.items() if len(table)}
        schema = self._stacked(schemas or {name: table.schema for name, table in tables.items()})
        lacking = [name for name, own in schemas.items() if len(own.columns) < len(schema.columns)]
        if lacking:
            absent = [one for one in schema.names() if any(one not in schemas[n] for n in lacking)]
            context.warn(
                f"Not every file has {listing(absent)}, so the rows of {listing(lacking)} have "
                "missing cells. Correct the files' column names, or narrow the pattern."
            )
        return stack(context, [tables[name] for name in schemas or tables], schema)

    def configure(self) -> Specs:
        schemas = {}
        for name, path in self._files().items():
            with self._naming(name):
                schemas[name] = _schema(_Source(self, repr(self), path, file_digest(path)))
        schema = self._stacked(schemas)
        if self.file_column:
            self._require_free(schema)
            schema = replace(schema, columns=(Column(self.file_column, ColumnType.TEXT), *schema))
        return {"table": schema}

    def execute(self, context: Context) -> Outputs:
        files, tables = self._files(), {}
        warned: dict[str, list[str]] = defaultdict(list)
        for done, (name, path) in enumerate(files.items()):
            own = Context(context.threads, partial(_report, context, done, len(files)))
            own.progress(0)
            with self._naming(name):
                tables[name] = self.read(own, path)
            for warning in own.warnings:
                warned[warning].append(name)
            if not done:
                context.metrics.update({"rows": 0, "columns": 0} | own.metrics)
            elif "empty_rows" in own.metrics:
                counts = (int(one.metrics["empty_rows"] or 0) for one in (context, own))
                context.record(empty_rows=sum(counts))
        has_pattern = is_pattern(self.path)
        for warning, names in warned.items():
            context.warn(f"{listing(names)}: {warning}" if has_pattern else warning)
        table = self._labelled(context, tables)
        context.record(rows=len(table), columns=len(table.schema.columns))
        if has_pattern:
            context.record(files=len(files))
        return {"table": table}

    def preview(self) -> Summary | None:
        files = self._files()
        name, path = next(iter(files.items()))
        with self._naming(name):
            if (glimpse := self.glimpse(path)) is None:
                return None
        table, facts = self._labelled(Context(), {name: glimpse[0]}), glimpse[1]
        facts = {"Files": listing(files)} | facts if is_pattern(self.path) else facts
        return Summary(counted(len(table.schema.columns), "column"), facts, {"First rows": table})

    def _files(self) -> dict[str, Path]:
        return required_files(self.path, "path")

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        """Say which of several files an error is about."""
        try:
            yield
        except NodeError as error:
            if not is_pattern(self.path) or str(error).startswith(f"{name} "):
                raise
            raise type(error)(f"'{name}': {error}", error.setting) from error

    def _stacked(self, schemas: dict[str, Schema]) -> Schema:
        quoted = {f"'{name}'": schema for name, schema in schemas.items()}
        complete = all(schema.complete for schema in schemas.values())
        return replace(stacked_schema(quoted, "union", self.type_cure), complete=complete)

    def _labelled(self, context: Context, tables: dict[str, Table]) -> Table:
        table = self.combine(context, tables) if len(tables) > 1 else next(iter(tables.values()))
        if len(tables) == 1 and not self.file_column:
            return table
        frame = table.to_pandas().reset_index(drop=True)
        if self.file_column:
            self._require_free(table.schema)
            names = pd.array(list(tables), "str").repeat(
                np.fromiter(map(len, tables.values()), int)
            )
            # First, since a learner takes the last text column for its target.
            frame = pd.concat([pd.DataFrame({self.file_column: names}), frame], axis=1)
        return Table(frame, table.schema)

    def _require_free(self, schema: Schema) -> None:
        if self.file_column in schema:
            message = f"The file has a column '{self.file_column}' already. Choose another name."
            raise NodeError(message, "file_column")


@dataclass(frozen=True)
class _Source:
    reader: TableReader = field(compare=False)
    settings: str
    path: Path
    content: str


@lru_cache(maxsize=4096)
def _schema(source: _Source) -> Schema:
    """Each edit configures a workflow anew, which must not read all a pattern's files again."""
    return source.reader.schema_of(source.path)


def _report(context: Context, done: int, count: int, fraction: float) -> None:
    context.progress((done + fraction) / count)
