"""From an ARFF file's instances to columns of the declared types."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.extend import ColumnType, Context, counted, listing
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.files.reading.arff_file import Attribute, Instance, Words, line_error
from kernelflow_nodes.files.reading.number_styles import PLAIN, exact_numbers
from kernelflow_nodes.files.reading.scanning import Texts, first_true
from kernelflow_nodes.files.sizes import check_size

_CHUNK = 100_000
# Java's letters for the parts of a date, and Python's.
_DATE_PARTS = {
    "y{3,}|y": "%Y",
    "yy": "%y",
    "MM?": "%m",
    "MMM": "%b",
    "MMMM+": "%B",
    "dd?": "%d",
    "E{1,3}": "%a",
    "EEEE+": "%A",
    "HH?": "%H",
    "hh?": "%I",
    "a+": "%p",
    "mm?": "%M",
    "ss?": "%S",
    "SSS": "%f",
    "Z+|X+|z+": "%z",
}


@dataclass(frozen=True)
class Instances:
    # The line and the weight of each.
    lines: NDArray[np.int64]
    weights: Words
    # All their values, and the place of each: its row times the width, plus its attribute.
    values: Texts
    places: NDArray[np.int64]


def gather(instances: Iterable[Instance], width: int, source: str) -> Instances:
    lines, places, chunks = array("q"), array("q"), []
    values: Words = []
    weights: Words = []
    for row, instance in enumerate(instances):
        start, own = row * width, instance.positions
        places.extend(range(start, start + width) if own is None else [start + at for at in own])
        lines.append(instance.line)
        weights.append(instance.weight)
        values += instance.values
        if len(values) > _CHUNK:
            chunks.append(pa.array(values, pa.large_string()))
            values.clear()
    check_size(len(lines), width, source, "path")
    texts = pa.concat_arrays([*chunks, pa.array(values, pa.large_string())])
    return Instances(np.asarray(lines), weights, texts, np.asarray(places))


def column_type(attribute: Attribute) -> ColumnType:
    is_unread = attribute.type is ColumnType.DATE and _date_format(attribute.spelling) is None
    return ColumnType.TEXT if is_unread else attribute.type


def columns(context: Context, attributes: list[Attribute], found: Instances) -> Iterator[Cells]:
    rows, positions = np.divmod(found.places, len(attributes))
    order = np.argsort(positions, kind="stable")
    bounds = np.searchsorted(positions[order], range(len(attributes) + 1))
    for attribute, (start, end) in zip(attributes, pairwise(bounds), strict=True):
        context.progress(0.5 + start / max(len(order), 1) / 2)
        own = order[start:end]
        # What a sparse row leaves out is taken from behind the values.
        picks = np.full(len(found.lines), len(own))
        picks[rows[own]] = np.arange(len(own))
        left_out = pa.array([_zero(context, attribute, len(picks) - len(own))], pa.large_string())
        texts = pa.concat_arrays([found.values.take(own), left_out]).take(picks)
        yield cells_of(context, attribute, texts, found.lines)


def cells_of(
    context: Context, attribute: Attribute, texts: Texts, lines: NDArray[np.int64]
) -> Cells:
    def refuse(is_stray: Texts, expected: str) -> NoReturn:
        row = first_true(is_stray)
        cell = f"'{texts[row].as_py()[:40]}' for '{attribute.name}'"
        raise line_error(lines[row], f"has {cell}, which holds {expected}. Correct it, or write ?.")

    if attribute.type is ColumnType.NUMBER:
        # Java reads NaN, which Weka takes for missing.
        texts = pc.if_else(pc.is_in(texts, pa.array(["NaN", "nan"], texts.type)), None, texts)
        if PLAIN.parse(texts) is None:
            refuse(PLAIN.strays(texts), "numbers")
        return exact_numbers(context, attribute.name, texts)
    if attribute.values is not None:
        is_stray = pc.invert(pc.is_in(texts, pa.array([*attribute.values, None], texts.type)))
        if pc.any(is_stray).as_py():
            refuse(is_stray, f"one of {listing(attribute.values)}")
    cells: Cells = texts.to_pandas().astype("str")
    if attribute.type is not ColumnType.DATE:
        return cells
    if (spelling := _date_format(attribute.spelling)) is None:
        context.warn(
            f"The dates of '{attribute.name}' were read as text, since their spelling "
            f"({attribute.spelling}) is not known here. Save them like 2024-12-31."
        )
        return cells
    # Java also takes a zone's name, of which only these are the same everywhere.
    cells = cells.str.replace(r"(UTC|GMT)$", "Z", regex=True) if "%z" in spelling else cells
    dates = pd.to_datetime(cells, format=spelling, errors="coerce", utc="%z" in spelling)
    if (is_unread := dates.isna() & cells.notna()).any():
        refuse(pa.array(is_unread), f"dates spelt {attribute.spelling}")
    return dates.dt.as_unit("us")


def _zero(context: Context, attribute: Attribute, count: int) -> str | None:
    """What a sparse row means by leaving a value out."""
    if attribute.type is ColumnType.NUMBER:
        return "0"
    if attribute.values:
        return attribute.values[0]
    if count:
        context.warn(
            f"'{attribute.name}' is missing in {counted(count, 'sparse row')}, since only numbers "
            "and nominal values have a zero to stand for what is left out. Save the file dense."
        )
    return None


def _date_format(spelling: str) -> str | None:
    """For `strptime`, or None if it has no equal."""
    parts = []
    for found in re.finditer(r"'([^']*)'|([a-zA-Z])\2*|.", spelling):
        if not found[2]:
            parts.append((found[0] if found[1] is None else found[1] or "'").replace("%", "%%"))
            continue
        code = next((new for old, new in _DATE_PARTS.items() if re.fullmatch(old, found[0])), None)
        if code is None or code in parts:
            return None
        parts.append(code)
    return "".join(parts)
