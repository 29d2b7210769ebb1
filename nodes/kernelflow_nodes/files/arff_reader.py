"""The ARFF Reader node."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Annotated

import pandas as pd
import pyarrow as pa
from pydantic import Field

from kernelflow.extend import (
    Advanced,
    Automatic,
    Column,
    ColumnType,
    Context,
    NodeError,
    NodeInfo,
    Schema,
    Table,
)
from kernelflow.extend.provisional import ReadsFiles
from kernelflow_nodes.files.reading.arff_columns import cells_of, column_type, columns, gather
from kernelflow_nodes.files.reading.arff_file import (
    Attribute,
    Instance,
    read_attributes,
    read_instances,
    split_lines,
)
from kernelflow_nodes.files.reading.layout import name_columns
from kernelflow_nodes.files.reading.settings import Encoding
from kernelflow_nodes.files.reading.text_file import check_start, encoding_notes, open_text_file
from kernelflow_nodes.files.table_reader import PATH_HELP, PREVIEW_ROWS, Glimpse, TableReader


class ArffReader(TableReader):
    """Reads a table in ARFF, the format of Weka and OpenML, dense or sparse. It may be packed.

    Columns have the types that the file declares. Nominal values are text, even 1, 2 and 3, and `?`
    is a missing cell. What a sparse row leaves out is 0, or a nominal attribute's first value.
    """

    info = NodeInfo(
        "ARFF Reader", "Files", "file-document-outline", ("load", "open", "weka", "openml", "data")
    )

    path: Annotated[Path, ReadsFiles((".arff",))] = Field(description=PATH_HELP)
    weight_column: Annotated[str | None, Automatic("none"), Advanced()] = Field(
        default=None,
        min_length=1,
        description="The name of a last column for the rows' weights, written like {5}.",
    )
    encoding: Encoding = None

    def schema_of(self, path: Path) -> Schema:
        with self._open(Context(), path) as (attributes, _):
            names = self._names(Context(), attributes)
        kinds = [*map(column_type, attributes), ColumnType.NUMBER]
        return Schema(tuple(map(Column, names, kinds)))

    def read(self, context: Context, path: Path, most_rows: int | None = None) -> Table:
        with self._open(context, path) as (attributes, instances):
            found = gather(islice(instances, most_rows), len(attributes), path.name)
        cells = list(columns(context, attributes, found))
        if self.weight_column:
            weights = pa.array([weight or "1" for weight in found.weights], pa.string())
            weight = Attribute(self.weight_column, ColumnType.NUMBER)
            cells.append(cells_of(context, weight, weights, found.lines))
        elif any(found.weights):
            context.warn("The rows' weights were left out. Set 'weight_column' to read them.")
        if not len(found.lines):
            context.warn("The table has column names but no rows.")
        return Table(pd.DataFrame(dict(zip(self._names(context, attributes), cells, strict=True))))

    def glimpse(self, path: Path) -> Glimpse:
        return self.read(Context(), path, PREVIEW_ROWS), {}

    @contextmanager
    def _open(
        self, context: Context, path: Path
    ) -> Iterator[tuple[list[Attribute], Iterator[Instance]]]:
        check_start(path, self.encoding, "ARFF Reader")
        with open_text_file(path, self.encoding) as (file, share_read):

            def watched() -> Iterator[str]:
                notes: list[str] = []
                for number, line in enumerate(file):
                    if number % 1000 == 0:
                        context.progress(share_read() / 2)
                    # What a comment says does not reach the table.
                    if not (notes or line.isascii() or line.lstrip().startswith("%")):
                        notes = encoding_notes(line, file.encoding, self.encoding)
                        context.warnings += notes
                    yield line

            lines = split_lines(watched())
            attributes = read_attributes(lines)
            yield attributes, read_instances(lines, len(attributes))

    def _names(self, context: Context, attributes: list[Attribute]) -> list[str]:
        names, notes = name_columns([attribute.name for attribute in attributes])
        context.warnings += notes
        if self.weight_column in names:
            message = f"The file has a column '{self.weight_column}' already. Choose another name."
            raise NodeError(message, "weight_column")
        return [*names, self.weight_column] if self.weight_column else names
