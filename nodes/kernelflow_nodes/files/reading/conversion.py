"""Giving a column of text its type."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.extend import ColumnType, Context, FileError
from kernelflow_nodes.cells_by_type import EXAMPLES, as_booleans
from kernelflow_nodes.date_formats import dates_in_format, example_in
from kernelflow_nodes.files.reading.dates import with_year_first
from kernelflow_nodes.files.reading.doubts import Doubts, first_swallowing, spread
from kernelflow_nodes.files.reading.footer import FOOTER_CURE
from kernelflow_nodes.files.reading.layout import Layout, SourceColumn, guess_type
from kernelflow_nodes.files.reading.number_styles import (
    NumberStyle,
    Values,
    looks_numeric,
    number_values,
)
from kernelflow_nodes.files.reading.scanning import Texts, among, first_true, trimmed
from kernelflow_nodes.files.reading.source import Lines

# A stray word so near the end may be part of a note.
_NEAR_END = 5


@dataclass(frozen=True)
class ColumnConverter:
    column: SourceColumn
    # The line of each row.
    lines: Lines
    layout: Layout
    style: NumberStyle
    # The table's first and last columns.
    ends: Sequence[Texts]
    context: Context

    def convert(self, texts: Texts) -> Values:
        typed = trimmed(texts)
        values = _without(self.layout.marks, typed, typed)
        kind = self.column.type or guess_type(spread(values), self.style) or ColumnType.NUMBER
        if kind is ColumnType.NUMBER:
            return self._numbers(values)
        if kind is not ColumnType.TEXT:
            return self._dates_or_booleans(values, kind)
        choices = self.layout.choices
        # Whoever asks for text, and names no marks, wants it as it was typed.
        marks = () if self.column.chosen and choices.missing is None else self.layout.text_marks
        kept = _without(marks, typed if choices.trim else texts, typed)
        if not self.column.chosen:
            for doubt in self._doubts.of_text(typed, values, kept):
                self.context.warn(doubt)
            self._review_quotes(texts)
        cells: Values = kept.to_pandas().astype("str").array
        return cells

    @property
    def _doubts(self) -> Doubts:
        return Doubts(self.column.name, self.layout, self.style, self._cell)

    def _numbers(self, values: Texts) -> Values:
        numbers = self.style.parse(values)
        if numbers is None:
            row = first_true(self.style.strays(values))
            cure = "add it to 'missing'"
            if looks_numeric(values[row].as_py()):
                cure = "check 'decimal' and 'thousands'"
            elif row == 0 and self.layout.shape.header_line:
                cure += ", set 'header_rows: 2' if it is a unit or 'skip_lines' if a title"
            self._refuse("numbers", values, row, cure)
        for doubt in () if self.column.chosen else self._doubts.of_numbers(values, numbers):
            self.context.warn(doubt)
        return number_values(numbers)

    def _dates_or_booleans(self, values: Texts, kind: ColumnType) -> Values:
        # Each distinct text once, in the order in which they first appear.
        places, texts = values.to_pandas().astype("str").factorize(use_na_sentinel=False)
        texts = pd.Series(texts)
        choices, example, cure = self.layout.choices, EXAMPLES[kind], "add it to 'missing'"
        if kind is ColumnType.BOOLEAN:
            cells = as_booleans(texts)
        else:
            if choices.date_format is None:
                texts = with_year_first(texts, choices.date_order, self.column.name)
            cells = dates_in_format(texts, choices.date_format)
            example, cure = example_in(choices.date_format), f"{cure}, check 'date_format'"
        if (strays := (cells.isna() & texts.notna()).to_numpy()[places]).any():
            self._refuse(f"{kind}s like {example}", values, int(strays.argmax()), cure)
        return cells.array.take(places)

    def _review_quotes(self, texts: Texts) -> None:
        delimiter, gaps = self.layout.delimiter, self.layout.width - 1
        if delimiter and (row := first_swallowing(texts, self.ends, delimiter, gaps)) >= 0:
            self.context.warn(
                f"In column '{self.column.name}', a quote on {self.layout.place(self.lines[row])} "
                "takes in what looks like whole rows. If quotes mean nothing here, set 'quote' to "
                "''; otherwise make the column text in 'column_types'."
            )

    def _refuse(self, what: str, values: Texts, row: int, cure: str) -> NoReturn:
        may_be_note = self.column.position == 0 and 0 < row >= len(values) - _NEAR_END
        raise FileError(
            f"Column '{self.column.name}' holds {what}, but {self._cell(values, row)}. Correct it, "
            f"{cure}, or make the column text in 'column_types'.{f' {FOOTER_CURE}' * may_be_note}",
            "column_types",
        )

    def _cell(self, values: Texts, row: int) -> str:
        text = values[row].as_py()
        # The fault may be a character that does not show.
        shown = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in text[:60])
        return f"{self.layout.place(self.lines[row])} has '{shown}{'…' * (len(text) > 60)}'"


def _without(marks: tuple[str, ...], texts: Texts, typed: Texts) -> Texts:
    """With null wherever the trimmed cell, `typed`, is blank or a mark."""
    missing = among(typed, ("", *marks))
    return pc.if_else(missing, pa.scalar(None, pa.string()), texts) if missing.any() else texts
