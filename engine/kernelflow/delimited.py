"""Writing CSV and TSV.

pandas' writer is ten times slower and holds the GIL. Arrow's quotes every text, writes 1.0 as 1 and
knows no decimal comma. So Arrow formats the cells, and they are joined here.
"""

import gzip
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.files import replacing

_CELLS_PER_CHUNK = 200_000


def write_delimited(
    frame: pd.DataFrame,
    path: Path,
    *,
    delimiter: str | None = None,
    decimal: str = ".",
    progress: Callable[[float], None] = lambda _: None,
) -> None:
    """Write UTF-8 text in which every number reads back exactly."""
    suffixes = [suffix.lower() for suffix in path.suffixes]
    delimiter = delimiter or ("\t" if ".tsv" in suffixes else ";" if decimal == "," else ",")
    open_file = gzip.open if suffixes[-1:] == [".gz"] else open
    step = max(_CELLS_PER_CHUNK // max(frame.shape[1], 1), 100)
    # Decided for the whole column, so that all its dates are spelt alike.
    frame = frame.astype(
        {name: "str" for name, kind in frame.dtypes.items() if kind.kind not in "iuf"}
    )
    with replacing(path) as draft, open_file(draft, "wb") as file:
        file.write(_lines([pa.array([str(name)]) for name in frame.columns], delimiter))
        for start in range(0, len(frame), step):
            progress(start / len(frame))
            chunk = frame.iloc[start : start + step]
            file.write(_lines([_cells(column, decimal) for _, column in chunk.items()], delimiter))


def _cells(column: "pd.Series[Any]", decimal: str) -> pa.Array:
    texts = pc.cast(pa.array(column, from_pandas=True), pa.string())
    if column.dtype.kind == "f":
        whole = pc.utf8_is_digit(pc.ascii_ltrim(texts, "-"))
        texts = pc.if_else(whole, pc.binary_join_element_wise(texts, ".0", ""), texts)
        texts = texts if decimal == "." else pc.replace_substring(texts, ".", decimal)
    return pc.fill_null(texts, "")


def _lines(columns: list[pa.Array], delimiter: str) -> bytes:
    if not columns:
        return b""
    # Alone on its line, a blank cell needs quotes too, or it would be an empty line.
    risky = f'["\\r\\n\\x{{{ord(delimiter):x}}}]' + ("|^$" if len(columns) == 1 else "")
    rows = pc.binary_join_element_wise(*(_quoted(cells, risky) for cells in columns), delimiter)
    return ("\n".join(rows.to_pylist()) + "\n").encode()


def _quoted(cells: pa.Array, risky: str) -> pa.Array:
    needs_quotes = pc.match_substring_regex(cells, risky)
    if not pc.any(needs_quotes).as_py():
        return cells
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(cells, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, cells)
