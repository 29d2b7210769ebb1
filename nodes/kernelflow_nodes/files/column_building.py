"""Turning a column's cells into a typed series, chunk by chunk, without changing a value."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.errors import listing
from kernelflow.extend import ColumnType, Context, FileError
from kernelflow_nodes.files.cells import NumberStyle, has_unit, is_code, looks_numeric
from kernelflow_nodes.files.column_guessing import SourceColumn, guess_type

_CELLS_REVIEWED = 1000


class ColumnBuilder:
    def __init__(
        self, column: SourceColumn, style: NumberStyle, marks: Mapping[ColumnType, tuple[str, ...]]
    ) -> None:
        self.column = column
        self._type = column.type
        self._style = style
        self._marks = marks
        self._chunks: list[pa.Array] = []
        self._doubt: str | None = None

    def add(self, cells: pa.Array, lines: Sequence[int]) -> None:
        trimmed = pc.utf8_trim_whitespace(cells)
        values = self._without_marks(trimmed, trimmed, ColumnType.NUMBER)
        self._type = self._type or guess_type(values.drop_null().to_pylist(), self._style)
        if self._type is ColumnType.NUMBER:
            self._chunks.append(self._numbers(values, lines))
        else:
            if not self._chunks and not self.column.chosen:
                self._doubt = self._lost_numbers(values, lines)
            self._chunks.append(self._without_marks(cells, trimmed, ColumnType.TEXT))

    def finish(self, context: Context) -> "pd.Series[Any] | None":
        """The column, or None if it has neither a name nor a value."""
        if self._type is None and not self.column.named:
            return None
        if self._type is ColumnType.TEXT:
            return self._texts(context)
        chunks = [
            pa.nulls(len(chunk), pa.int64()) if chunk.type == pa.string() else chunk
            for chunk in self._chunks
        ]
        kind = pa.int64() if all(chunk.type == pa.int64() for chunk in chunks) else pa.float64()
        numbers = pa.chunked_array([pc.cast(chunk, kind, safe=False) for chunk in chunks], kind)
        self._chunks.clear()
        whole_with_gaps = {pa.int64(): pd.Int64Dtype()} if numbers.null_count else {}
        series: pd.Series[Any] = numbers.to_pandas(types_mapper=whole_with_gaps.get)
        return series

    def _without_marks(self, cells: pa.Array, trimmed: pa.Array, kind: ColumnType) -> pa.Array:
        missing = pc.is_in(trimmed, pa.array(self._marks[kind], pa.string()))
        return pc.if_else(missing, None, cells) if missing.true_count else cells

    def _numbers(self, values: pa.Array, lines: Sequence[int]) -> pa.Array:
        if (numbers := self._style.parse(values)) is not None:
            return numbers
        line, stray = self._first_stray(values.to_pylist(), lines)
        raise FileError(
            f"Column '{self.column.name}' holds numbers, but line {line} of the data has "
            f"'{stray}'. Correct it, add it to 'missing', or make the column text in "
            "'column_types'.",
            "column_types",
        )

    def _first_stray(self, values: Sequence[str | None], lines: Sequence[int]) -> tuple[int, str]:
        pairs = zip(lines, values, strict=False)
        return next((at, text) for at, text in pairs if text and not self._style.is_number(text))

    def _lost_numbers(self, values: pa.Array, lines: Sequence[int]) -> str | None:
        """A warning if this column of text was probably meant as numbers."""
        texts = values[:_CELLS_REVIEWED].to_pylist()
        present = [text for text in texts if text]
        # Dates and version numbers repeat their mark; amounts in another style do not.
        amounts = [t for t in present if has_unit(t) or (looks_numeric(t) and t.count(".") < 2)]
        if len(amounts) <= len(present) / 2 or any(map(is_code, present)):
            return None
        if all(map(self._style.is_number, present)):
            return None
        line, stray = self._first_stray(texts, lines)
        return (
            f"Column '{self.column.name}' looks numeric but was read as text, because line {line} "
            f"of the data has '{stray}'. Correct such cells, add them to 'missing', or confirm the "
            "type in 'column_types'."
        )

    def _texts(self, context: Context) -> "pd.Series[Any]":
        texts = pa.chunked_array(self._chunks, pa.string())
        series: pd.Series[Any] = texts.to_pandas().astype("str")
        if self._doubt:
            context.warn(self._doubt)
        # A lone dash or "None" is more often a label than a gap.
        unsure = set(self._marks[ColumnType.NUMBER]) - {"-", "None", "na"}
        if kept := sorted(series[series.isin(unsure)].unique()):
            context.warn(
                f"Column '{self.column.name}' has {listing(kept)}, which was kept as text. If it "
                "marks a missing cell, list it in 'missing'; if not, set 'missing: []'."
            )
        return series
