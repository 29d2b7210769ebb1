"""The LIBSVM Reader and LIBSVM Writer nodes."""

import gzip
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    FileError,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    Specs,
    Table,
    Writer,
    WritesFile,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    ReadsFiles,
    codes_of,
    distinct_labels,
    finite_numbers,
    replacing,
    some_rows,
)
from kernelflow_ml.arrays import Floats
from kernelflow_nodes.exchange.foreign_models import numbered_features
from kernelflow_nodes.exchange.libsvm.sparse_text import format_line, parse_lines, read_lines
from kernelflow_nodes.files.reading.number_styles import exact_numbers
from kernelflow_nodes.files.reading.text_file import check_start
from kernelflow_nodes.files.sizes import MAX_FEATURES, check_size
from kernelflow_nodes.files.table_reader import PATH_HELP, TableReader

LABEL, QUERY = "label", "qid"
_SUFFIXES = (".libsvm", ".svm", ".svmlight")


class LibsvmReader(TableReader):
    """Reads a table in the sparse format of LIBSVM and SVMlight, which may be packed.

    A line such as `1 3:0.5 7:2` is a row. The columns are `x1`, `x2`, … and `label`, and a feature
    that a line leaves out is 0. The label is a number, so give a learner `target: label`. Whatever
    follows a # is a comment.
    """

    info = NodeInfo(
        "LIBSVM Reader", "Files", "file-code-outline", ("svmlight", "sparse", "load", "open")
    )

    path: Annotated[Path, ReadsFiles(_SUFFIXES)] = Field(description=PATH_HELP)
    last_feature: Annotated[int | None, Automatic("the highest in the file")] = Field(
        default=None,
        ge=1,
        le=MAX_FEATURES,
        description="The highest index. Set it if a test file lacks the training file's last ones.",
    )
    first_feature: Annotated[int | None, Automatic("0 if the file uses it, or else 1")] = Field(
        default=None,
        ge=0,
        le=1,
        description="The lowest index. Set it to 0 if the training file counts from 0.",
    )
    query_ids: Annotated[bool | None, Automatic("left out, with a warning"), Advanced()] = Field(
        default=None,
        title="Query ids",
        description="Whether SVMlight's qid:1 gives a column qid, which is no feature.",
    )

    def schema_of(self, path: Path) -> Schema:
        names = [QUERY, LABEL] if self.query_ids else [LABEL]
        return Schema(tuple(Column(name, ColumnType.NUMBER) for name in names), complete=False)

    def read(self, context: Context, path: Path) -> Table:
        name = path.name
        check_start(path, None, "LIBSVM Reader")
        with closing(read_lines(path, context.progress)) as lines:
            parsed = parse_lines(lines, 1, name)
        if not len(parsed.heads):
            raise FileError(f"{name} is empty. Choose a file that holds rows.", "path")
        if self.last_feature and parsed.last > self.last_feature:
            message = f"{name} has feature {parsed.last:,}. Raise 'last_feature', or leave it out."
            raise NodeError(message, "last_feature")
        first = parsed.first if self.first_feature is None else self.first_feature
        if parsed.first < first:
            raise NodeError(f"{name} has feature 0. Set 'first_feature: 0'.", "first_feature")
        matrix = parsed.dense(self.last_feature or parsed.last, first)
        frame = pd.DataFrame(matrix, columns=numbered_features(matrix.shape[1], first), copy=False)
        if self.query_ids:
            frame[QUERY] = exact_numbers(context, QUERY, pa.array(parsed.queries, pa.string()))
        elif self.query_ids is None and any(parsed.queries):
            context.warn(
                "The query ids (qid) were left out, since they are no feature. Set 'query_ids' to "
                "false to confirm, or to true for a column of them."
            )
        frame[LABEL] = whole_if_possible(parsed.heads[:, 0])
        if parsed.rounded:
            context.warn(
                f"Column '{parsed.rounded[0]}' has {parsed.rounded[1][:60]}, which was read as "
                f"{float(parsed.rounded[1])!r}. If it is an id, write a shorter one."
            )
        return Table(frame)

    def combine(self, context: Context, tables: dict[str, Table]) -> Table:
        """A feature that only some files have is 0 in the others."""
        frames = [table.to_pandas() for table in tables.values()]
        features = sorted(
            {name for frame in frames for name in frame} - {QUERY, LABEL},
            key=lambda name: int(str(name)[1:]),
        )
        check_size(sum(map(len, frames)), len(features), self.path.name, "path")
        names = [*features, *self.schema_of(self.path).names()]
        return Table(pd.concat([frame.reindex(columns=names, fill_value=0.0) for frame in frames]))


def whole_if_possible(numbers: Floats) -> NDArray[Any]:
    is_whole = (np.abs(numbers) < 2**53).all() and (numbers == numbers.round()).all()
    return numbers.astype(np.int64) if is_whole else numbers


class LibsvmWriter(Writer):
    """Writes a table in the sparse format of LIBSVM, gzipped if the file's name ends in .gz.

    The format has only numbers. The features are numbered from 1 in the table's order, and the
    classes of a text column are numbered too, in sorted order. A missing cell cannot be written,
    since a feature that is left out means 0.
    """

    info = NodeInfo(
        "LIBSVM Writer", "Files", "file-export-outline", ("svmlight", "sparse", "save", "export")
    )
    inputs = {"table": Port(TABLE, "The rows to write.")}
    metrics = {"rows": "The number of rows written."}

    path: Annotated[Path, WritesFile(_SUFFIXES)] = Field(description="The file to write.")
    target: Annotated[
        str | None,
        ColumnOf(types=(ColumnType.TEXT, ColumnType.NUMBER, ColumnType.BOOLEAN)),
        Automatic("label, or else the last text column"),
    ] = Field(default=None, description="The column that starts each line.")
    features: Annotated[
        tuple[str, ...] | None, ColumnOf(types=(ColumnType.NUMBER,)), Automatic("all other numeric")
    ] = Field(default=None, description="The columns to write after it.")
    classes: Annotated[tuple[str, ...] | None, Automatic("those in the table, sorted")] = Field(
        default=None,
        description="For a text target, the classes 1, 2, …. Set it for two files to agree.",
    )

    def configure(self, table: Schema) -> Specs:
        if table.complete:
            self._target(table)
        return {}

    def execute(self, context: Context, table: Table) -> Outputs:
        target = self._target(table.schema)
        names = self.features or [n for n in table.schema.in_use(ColumnType.NUMBER) if n != target]
        others = [name for name in table.schema.names() if name not in {target, *names}]
        if others and not self.features:
            context.warn(f"Left out {listing(others)}, which are not numbers. Use a One to Many.")
        labels, x = self._labels(context, table, target), finite_numbers(table, names)
        if (gaps := np.isnan(x).any(axis=1) | np.isnan(labels)).any():
            raise NodeError(
                f"A missing cell, as in {counted(int(gaps.sum()), 'row')} "
                f"({some_rows(table.row_ids[gaps])}), would be read as 0. Use a Missing Value."
            )
        last_is_blank = not x[:, -1:].any()
        open_file = gzip.open if self.path.suffix.lower() == ".gz" else open
        with replacing(self.path) as draft, open_file(draft, "wt", newline="\n") as file:
            for number, (label, row) in enumerate(zip(labels.tolist(), x, strict=True)):
                context.progress(number / len(x))
                line = format_line(label, row.tolist(), show_width=last_is_blank and not number)
                file.write(f"{line}\n")
        context.record(rows=len(table))
        return {}

    def _target(self, schema: Schema) -> str:
        usual = [LABEL] if LABEL in schema else schema.in_use(ColumnType.TEXT)
        if not (self.target or usual):
            raise NodeError("Set 'target' to the column of labels.", "target")
        return self.target or usual[-1]

    def _labels(self, context: Context, table: Table, target: str) -> Floats:
        if table.schema[target].type is not ColumnType.TEXT:
            return finite_numbers(table, [target])[:, 0]
        cells = table.column(target)
        present = distinct_labels(cells, "sorted")
        classes = list(dict.fromkeys(self.classes or present))
        if unlisted := [label for label in present if label not in classes]:
            raise NodeError(f"'{target}' also has {listing(unlisted)}. List them.", "classes")
        if not self.classes:
            context.warn(
                f"The classes {listing(classes)} are written as 1, 2, …. List them in 'classes' "
                "to confirm, and for other files to get the same numbers."
            )
        return np.where(cells.isna(), np.nan, codes_of(cells, classes) + 1)
