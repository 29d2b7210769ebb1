"""The LIBSVM Reader and LIBSVM Writer nodes."""

import gzip
from contextlib import closing
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Column,
    ColumnOf,
    ColumnType,
    Context,
    FileError,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    ReadsFile,
    Schema,
    Specs,
    Table,
    Writer,
    WritesFile,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    codes_of,
    distinct_labels,
    finite_numbers,
    replacing,
    some_rows,
)
from kernelflow_ml.arrays import Floats
from kernelflow_nodes.exchange.foreign_models import numbered_features
from kernelflow_nodes.exchange.libsvm.sparse_text import format_line, parse_lines, read_lines
from kernelflow_nodes.exchange.sizes import MAX_FEATURES

LABEL = "label"
_SUFFIXES = (".libsvm", ".svm", ".svmlight")


class LibsvmReader(Node):
    """Reads a table in the sparse format of LIBSVM and SVMlight, which may be gzipped.

    A line such as `1 3:0.5 7:2` is a row. The columns are `x1`, `x2`, … and `label`, and a feature
    that a line leaves out is 0. The label is a number, so give a learner `target: label`. Whatever
    follows a # is a comment.
    """

    info = NodeInfo(
        "LIBSVM Reader", "Files", "file-code-outline", ("svmlight", "sparse", "load", "open")
    )
    outputs = {"table": Port(TABLE, "The file's rows, with ids from 0.")}
    metrics = {"rows": "The number of rows read.", "columns": "The number of columns."}

    path: Annotated[Path, ReadsFile(_SUFFIXES)] = Field(description="The file to read.")
    last_feature: Annotated[int | None, Automatic("the highest in the file")] = Field(
        default=None,
        ge=1,
        le=MAX_FEATURES,
        description="The highest index. Set it if a test file lacks the training file's last ones.",
    )

    def configure(self) -> Specs:
        return {"table": Schema((Column(LABEL, ColumnType.NUMBER),), complete=False)}

    def execute(self, context: Context) -> Outputs:
        name = self.path.name
        with closing(read_lines(self.path, context.progress)) as lines:
            parsed = parse_lines(lines, 1, name)
        if not len(parsed.heads):
            raise FileError(f"{name} is empty. Choose a file that holds rows.", "path")
        if self.last_feature and parsed.last > self.last_feature:
            message = f"{name} has feature {parsed.last:,}. Raise 'last_feature', or leave it out."
            raise NodeError(message, "last_feature")
        matrix = parsed.dense(self.last_feature or parsed.last)
        names = numbered_features(matrix.shape[1], parsed.first)
        frame = pd.DataFrame(matrix, columns=names, copy=False)
        frame[LABEL] = whole_if_possible(parsed.heads[:, 0])
        context.record(rows=len(frame), columns=len(frame.columns))
        return {"table": Table(frame)}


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
        names = self.features or [n for n in table.schema.names(ColumnType.NUMBER) if n != target]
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
        usual = [LABEL] if LABEL in schema else schema.names(ColumnType.TEXT)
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
