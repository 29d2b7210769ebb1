"""The bits of HTML by which tables, models and results show in a notebook. Text stays text."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd

_ROWS, _COLUMNS = 10, 20
_BAR = "border-left: 3px solid {}; padding-left: 8px; margin: 4px 0"


def whole(*parts: str) -> str:
    """The classes keep MathJax from typesetting what lies between two dollar signs."""
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def heading(text: str, aside: str = "") -> str:
    return f'<p><b>{escape(text)}</b> <span style="opacity: 0.65">{escape(aside)}</span></p>'


def notices(messages: Iterable[str], *, are_errors: bool = False) -> str:
    style = _BAR.format("#d23c3c" if are_errors else "#d99a06")
    return "".join(f'<p style="{style}">{escape(message)}</p>' for message in messages)


def facts(pairs: Mapping[str, Any]) -> str:
    cell = '<td style="text-align: left">{}</td>'
    rows = ("".join(cell.format(escape(str(one))) for one in pair) for pair in pairs.items())
    return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>" if pairs else ""


def grid(frame: pd.DataFrame, *, row_ids: bool = True) -> str:
    """A long or wide table shows its ends, and says how large it is."""
    is_short = len(frame) <= 2 * _ROWS
    return frame.to_html(
        max_rows=None if is_short else _ROWS,
        max_cols=_COLUMNS,
        index=row_ids,
        show_dimensions=not is_short or frame.shape[1] > _COLUMNS,
        border=0,
    )


def printed(title: str, text: str) -> str:
    return folded(title, f"<pre>{escape(text)}</pre>", is_open=True) if text else ""


def folded(title: str, content: str, *, is_open: bool = False) -> str:
    return f"<details{' open' * is_open}><summary>{escape(title)}</summary>{content}</details>"
