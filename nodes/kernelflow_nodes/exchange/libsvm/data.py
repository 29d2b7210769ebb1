"""The LIBSVM Reader and LIBSVM Writer nodes."""

import gzip
from collections.abc import Sequence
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
    NUMBERS_AND_VECTORS,
    ReadsFiles,
    codes_of,
    computable_vectors,
    distinct_labels,
    finite_numbers,
    replacing,
    some_rows,
)
from kernelflow_ml.arrays import Floats, Indices, Sparse, as_sparse
from kernelflow_nodes.exchange.foreign_models import numbered_features
from kernelflow_nodes.exchange.libsvm.sparse_text import (
    MAX_INDEX,
    SparseLines,
    format_lines,
    parse_lines,
    read_lines,
)
from kernelflow_nodes.files.reading.number_styles import exact_numbers
from kernelflow_nodes.files.reading.text_file import check_start
from kernelflow_nodes.files.sizes import MAX_FEATURES, check_size
from kernelflow_nodes.files.table_reader import PATH_HELP, TableReader

LABEL, QUERY, VECTOR = "label", "qid", "x"
# A model keeps `read_with`, so that `kernelflow predict` reads new files in the same way.
_VECTOR_COLUMN = Column(VECTOR, ColumnType.VECTOR, read_with='{"vector": true}')
_AS_VECTOR = "For more, set 'vector: true', which stores no zeros."
_SUFFIXES = (".libsvm", ".svm", ".svmlight")


class LibsvmReader(TableReader):
    """Reads a table in the sparse format of LIBSVM and SVMlight, which may be packed.

    A line such as `1 3:0.5 7:2` is a row. The columns are `x1`, `x2`, … and `label`, and a feature
    that a line leaves out is 0. The label is a number, so give a learner `target: label`. Whatever
    follows a # is a comment. For many features that are mostly 0, turn on `vector`.
    """

    info = NodeInfo(
        "LIBSVM Reader", "Files", "file-code-outline", ("svmlight", "sparse", "load", "open")
    )

    path: Annotated[Path, ReadsFiles(_SUFFIXES)] = Field(description=PATH_HELP)
    vector: bool = Field(
        default=False,
        description="Give one vector column, x, which stores no zeros. The SVM learners take it.",
    )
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
        columns = tuple(Column(name, ColumnType.NUMBER) for name in names)
        if self.vector:
            return Schema((_VECTOR_COLUMN, *columns))
        return Schema(columns, complete=False)

    def read(self, context: Context, path: Path) -> Table:
        name = path.name
        check_start(path, None, "LIBSVM Reader")
        limit = (MAX_INDEX, "Use lower ones.") if self.vector else (MAX_FEATURES, _AS_VECTOR)
        with closing(read_lines(path, context.progress)) as lines:
            parsed = parse_lines(lines, 1, name, *limit)
        if not len(parsed.heads):
            raise FileError(f"{name} is empty. Choose a file that holds rows.", "path")
        if self.last_feature and parsed.last > self.last_feature:
            message = f"{name} has feature {parsed.last:,}. Raise 'last_feature', or leave it out."
            raise NodeError(message, "last_feature")
        first = parsed.first if self.first_feature is None else self.first_feature
        if parsed.first < first:
            raise NodeError(f"{name} has feature 0. Set 'first_feature: 0'.", "first_feature")
        frame = self._features(parsed, self.last_feature or parsed.last, first)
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
        return Table(frame, [_VECTOR_COLUMN])

    def _features(self, parsed: SparseLines, last: int, first: int) -> pd.DataFrame:
        if self.vector:
            return pd.DataFrame({VECTOR: parsed.vectors(last, first)})
        try:
            matrix = parsed.dense(last, first)
        except FileError as error:
            raise FileError(f"{error} {_AS_VECTOR}", "path") from error
        return pd.DataFrame(matrix, columns=numbered_features(matrix.shape[1], first), copy=False)

    def combine(self, context: Context, tables: dict[str, Table]) -> Table:
        """A feature that only some files have is 0 in the others."""
        frames = [table.to_pandas() for table in tables.values()]
        if self.vector:
            return Table(pd.concat(frames), [_VECTOR_COLUMN])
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
    since a feature that is left out means 0. A vector's dimensions come after the numeric columns;
    a LIBSVM Reader's vector, by itself, keeps its numbers.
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
        tuple[str, ...] | None, ColumnOf(types=NUMBERS_AND_VECTORS), Automatic("all other numeric")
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
        usual = [name for name in table.schema.in_use(*NUMBERS_AND_VECTORS) if name != target]
        names = self.features or usual
        texts = [table.schema[name].encodes for name in table.schema.names(ColumnType.VECTOR)]
        settled = {target, *names, *texts}
        others = [name for name in table.schema.names() if name not in settled]
        if others and not self.features:
            context.warn(f"Left out {listing(others)}, which are not numbers. Use a One to Many.")
        labels = self._labels(context, table, target)
        if (gaps := table.gaps(names) | np.isnan(labels)).any():
            raise NodeError(
                f"A missing cell, as in {counted(int(gaps.sum()), 'row')} "
                f"({some_rows(table.row_ids[gaps])}), would be read as 0. Use a Missing Value."
            )
        lines = format_lines(labels, *_numbered(table, names))
        open_file = gzip.open if self.path.suffix.lower() == ".gz" else open
        with replacing(self.path) as draft, open_file(draft, "wt", newline="\n") as file:
            for number, line in enumerate(lines):
                context.progress(number / len(table))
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


def _numbered(table: Table, names: Sequence[str]) -> tuple[Sparse, Indices]:
    """The features as sparse rows, and the number that each of their columns is written under."""
    from scipy.sparse import hstack

    plain = [name for name in names if table.schema[name].type is ColumnType.NUMBER]
    vectors = [computable_vectors(table, n) for n in names if table.schema[n].type == "vector"]
    if len(names) == len(vectors) == 1:
        dimensions = vectors[0].dimensions
        if dimensions.str.fullmatch("x(0|[1-9][0-9]{0,17})").all():
            numbers = dimensions.str[1:].astype("int64").to_numpy()
            return as_sparse(vectors[0].matrix[:, np.argsort(numbers)]), np.sort(numbers)
    parts = [as_sparse(finite_numbers(table, plain)), *(one.matrix for one in vectors)]
    rows = as_sparse(hstack(parts, "csr"))
    return rows, np.arange(1, rows.shape[1] + 1)
