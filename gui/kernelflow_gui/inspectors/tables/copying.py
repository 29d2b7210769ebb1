"""Cells as text that a spreadsheet pastes."""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from PyQt6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PyQt6.QtWidgets import QTableView

from kernelflow.tables.export import defuse_formulas
from kernelflow.tables.table import Table
from kernelflow_gui.common.widgets import present
from kernelflow_gui.inspectors.tables.cells import as_texts

# Beyond this, the clipboard would hold up this program and the one that pastes.
MOST_COPIED_CELLS = 2_000_000


def tab_separated(table: Table, *, header: bool) -> bytes:
    """UTF-8 lines with every digit of each number, and no text that would run as a formula."""
    frame, _ = defuse_formulas(table)
    columns = [_quoted(frame.iloc[:, number]) for number in range(frame.shape[1])]
    text = _joined(pc.binary_join_element_wise(*columns, _text("\t")), "\n")
    return _joined(_quoted(pd.Series(frame.columns)), "\t") + b"\n" + text if header else text


def _quoted(values: "pd.Series[Any]") -> Any:
    texts = as_texts(values).fill_null("")
    if values.dtype.kind != "O":
        return texts
    doubled = pc.replace_substring(texts, '"', '""')
    quoted = pc.binary_join_element_wise(_text('"'), doubled, _text('"'), _text(""))
    return pc.if_else(pc.match_substring_regex(texts, '^"|[\t\r\n]'), quoted, texts)


def _joined(texts: Any, separator: str) -> bytes:
    whole = texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    as_list = pa.LargeListArray.from_arrays([0, len(whole)], whole)
    return bytes(pc.binary_join(as_list, _text(separator))[0].as_buffer())


def _text(text: str) -> Any:
    return pa.scalar(text, pa.large_string())


class SafeCopyView(QTableView):
    """Left to itself, Qt copies the current cell as it stands, even if that is a formula."""

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        if not (event and event.matches(QKeySequence.StandardKey.Copy)):
            super().keyPressEvent(event)
        elif text := self.currentIndex().data():
            cell = tab_separated(Table(pd.DataFrame({"cell": [text]})), header=False)
            present(QGuiApplication.clipboard()).setText(cell.decode())
