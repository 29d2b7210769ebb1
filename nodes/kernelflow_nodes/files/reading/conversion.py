"""Giving a column of text its type, and saying so wherever that could change or lose a value."""

from dataclasses import dataclass
from typing import NoReturn, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, Context, FileError, listing
from kernelflow_nodes.cells_by_type import CONVERTERS, EXAMPLES, Cells
from kernelflow_nodes.files.reading.layout import Layout, SourceColumn, guess_type
from kernelflow_nodes.files.reading.number_styles import (
    CLEAR_MARKS,
    Numbers,
    NumberStyle,
    Texts,
    is_amount,
    is_code,
    looks_numeric,
    rounded_places,
)

Lines: TypeAlias = NDArray[np.int64]
_CELLS_REVIEWED = 1000


@dataclass(frozen=True)
class ColumnConverter:
    column: SourceColumn
    # The line of each row.
    lines: Lines
    layout: Layout
    style: NumberStyle
    context: Context

    def convert(self, texts: Texts) -> Cells:
        trimmed = pc.utf8_trim_whitespace(texts)
        values = _without(self.layout.marks, trimmed, trimmed)
        kind = self.column.type or guess_type(_spread(values), self.style) or ColumnType.NUMBER
        if kind is ColumnType.NUMBER:
            return self._numbers(values)
        if kind is not ColumnType.TEXT:
            return self._dates_or_booleans(values, kind)
        # Whoever asks for text, and names no marks, wants it as it was typed.
        as_typed = self.column.chosen and self.layout.choices.missing is None
        texts = _without(() if as_typed else self.layout.text_marks, texts, trimmed)
        if not self.column.chosen:
            self._review_lost_numbers(values)
            self._review_text(texts)
            self._review_lost_code(trimmed, texts)
            self._review_line_breaks(texts)
        cells: Cells = texts.to_pandas().astype("str")
        return cells

    def _numbers(self, values: Texts) -> Cells:
        numbers = self.style.parse(values)
        if numbers is None:
            row = _first(self.style.strays(values))
            cure = "add it to 'missing'"
            if looks_numeric(values[row].as_py()):
                cure = "check 'decimal' and 'thousands'"
            elif row == 0 and self.layout.shape.header_line:
                cure += ", set 'header_rows: 2' if it is a unit or 'skip_lines' if a title"
            self._refuse("numbers", values, row, cure)
        if not self.column.chosen:
            self._review_numbers(values, numbers)
        if numbers.null_count and numbers.type == pa.int64():
            return pd.Series(numbers.to_pandas(types_mapper=lambda _: pd.Int64Dtype()))
        return pd.Series(numbers.to_numpy())

    def _dates_or_booleans(self, values: Texts, kind: ColumnType) -> Cells:
        texts = values.to_pandas().astype("str")
        cells = CONVERTERS[kind](texts)
        if (strays := cells.isna() & texts.notna()).any():
            what = f"{kind}s like {EXAMPLES[kind]}"
            self._refuse(what, values, int(strays.argmax()), "add it to 'missing'")
        return cells

    def _review_numbers(self, values: Texts, numbers: Numbers) -> None:
        """The sample made this a column of numbers, but a cell may not survive being one."""
        rounded = rounded_places(values, numbers)
        if rounded:
            row = rounded[0]
        elif numbers.type == pa.int64():
            row = max(_first_with_leading_zero(values), self._first_unlikely_point(values))
        else:
            row = self._first_lone_thousand(values)
        if row >= 0:
            self.context.warn(
                f"In column '{self.column.name}', {self._cell(values, row)}, which was read as "
                f"{numbers[row].as_py()!r}. Correct it, or set the type in 'column_types'."
            )

    def _first_unlikely_point(self, values: Texts) -> int:
        """Only other columns say that 1.125 is over a thousand, and no semicolon backs them."""
        choices = self.layout.choices
        is_settled = choices.decimal or choices.thousands or self.layout.delimiter == ";"
        return -1 if is_settled else _first(pc.match_substring(values, "."))

    def _first_lone_thousand(self, values: Texts) -> int:
        """A 5,125 among cells like 4.875 may be a slip of the finger."""
        if self.layout.choices.thousands is not None:
            return -1
        row = _first(pc.match_substring(values, self.style.thousands))
        return row if row >= 0 and self.style.decimal not in values[row].as_py() else -1

    def _review_lost_numbers(self, values: Texts) -> None:
        """Text that was meant as numbers would quietly cost a model a feature."""
        some = _spread(values)
        # A word that stands for a gap may fill most rows, so the distinct values count too.
        if not some or all(sum(map(is_amount, one)) < len(one) / 2 for one in (some, set(some))):
            return
        if codes := list(filter(is_code, some)):
            # Postcodes and ids are all about as long, while a 05 among counts is a slip.
            if min(map(len, some)) >= min(len(codes[0]), 3):
                return
            row = _first(pc.equal(values, codes[0]))
        elif (row := _first(self.style.strays(values))) < 0:
            return
        self.context.warn(
            f"Column '{self.column.name}' looks numeric but was read as text, because "
            f"{self._cell(values, row)}. Correct such cells, add them to 'missing', or set the "
            "type in 'column_types'."
        )

    def _review_text(self, texts: Texts) -> None:
        marks = texts.filter(pc.is_in(texts, pa.array(CLEAR_MARKS))).unique().to_pylist()
        if marks and self.layout.choices.missing is None:
            self.context.warn(
                f"Column '{self.column.name}' has {listing(marks)}, which was kept as text. If it "
                "marks a missing cell, list it in 'missing'; if not, set 'missing: []'."
            )
        if (row := _first(pc.match_substring_regex(texts, r"^'\s*[-+=@][^']*$"))) >= 0:
            self.context.warn(
                f"In column '{self.column.name}', {self._cell(texts, row)}. Its apostrophe was "
                "kept. If a CSV Writer added it, write the file with 'defuse_formulas: false'; if "
                "not, make the column text in 'column_types'."
            )

    def _review_lost_code(self, typed: Texts, kept: Texts) -> None:
        """Among DE and US, NA is likely Namibia, whatever it is in the other columns."""
        if "NA" not in self.layout.text_marks or self.layout.choices.missing is not None:
            return
        are_codes = pc.all(pc.match_substring_regex(kept, "^[A-Z]{2,4}$")).as_py()
        if are_codes and (row := _first(pc.equal(typed, "NA"))) >= 0:
            self.context.warn(
                f"In column '{self.column.name}', {self._cell(typed, row)}, which was read as "
                "missing, as it is among the numbers. If it is a code, make the column text in "
                "'column_types'; if not, list it in 'missing'."
            )

    def _review_line_breaks(self, texts: Texts) -> None:
        """A stray quote swallows whole rows, up to the next one."""
        delimiter, gaps = self.layout.delimiter, self.layout.width - 1
        has_break = pc.match_substring(texts, "\n")
        if not delimiter or gaps < 2 or (row := _first(has_break)) < 0:
            return
        broken = _spread(texts.filter(has_break))
        if all(cell.count(delimiter) == gaps * cell.count("\n") for cell in broken):
            self.context.warn(
                f"In column '{self.column.name}', a quote on {self.layout.place(self.lines[row])} "
                "takes in what looks like whole rows. If quotes mean nothing here, set 'quote' to "
                "''; otherwise make the column text in 'column_types'."
            )

    def _refuse(self, what: str, values: Texts, row: int, cure: str) -> NoReturn:
        raise FileError(
            f"Column '{self.column.name}' holds {what}, but {self._cell(values, row)}. Correct it, "
            f"{cure}, or make the column text in 'column_types'.",
            "column_types",
        )

    def _cell(self, values: Texts, row: int) -> str:
        text = values[row].as_py()
        return f"{self.layout.place(self.lines[row])} has '{text[:60]}{'…' * (len(text) > 60)}'"


def _without(marks: tuple[str, ...], texts: Texts, trimmed: Texts) -> Texts:
    """With null for each blank or mark."""
    missing = pc.is_in(trimmed, pa.array(("", *marks), pa.string()))
    return pc.if_else(missing, None, texts) if pc.any(missing).as_py() else texts


def _spread(values: Texts) -> list[str]:
    """Some of the values, from all over the column."""
    present = values.drop_null()
    places = np.arange(0, len(present), len(present) // _CELLS_REVIEWED + 1)
    return list(present.take(places).to_pylist())


def _first_with_leading_zero(values: Texts) -> int:
    return _first(pc.and_(pc.starts_with(values, "0"), pc.greater(pc.binary_length(values), 1)))


def _first(mask: Texts) -> int:
    """Where the mask is first true, or -1."""
    return int(pc.index(mask, True).as_py())
