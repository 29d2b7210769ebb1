"""Writing to the terminal. Users' text is never read as markup or as an escape sequence."""

import re
import shutil
import sys
import traceback
from collections.abc import Mapping
from typing import Literal

import typer

from kernelflow.cells import cell_text
from kernelflow.errors import counted
from kernelflow.ports import Summary
from kernelflow.table import Table

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def visible(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str = "", *, bold: bool = False) -> None:
    typer.secho(visible(text), bold=bold or None)


def complain(
    level: Literal["warning", "error"], text: str, cause: BaseException | None = None
) -> None:
    if cause:
        traceback.print_exception(cause)
    label = typer.style(f"{level}:", fg="red" if level == "error" else "yellow", bold=True)
    typer.echo(f"{label} {visible(text)}", err=True)


def show_facts(facts: Mapping[str, object]) -> None:
    width = max(map(len, facts), default=0)
    for name, value in facts.items():
        say(f"  {name:<{width}}  {cell_text(value)}")


def show_table(table: Table, rows: int | None, *, row_ids: bool = True) -> None:
    """Print the first `rows`, or all; a wide table in blocks that fit the terminal."""
    frame = table.to_pandas().iloc[:rows]
    cells = frame.astype(object).map(cell_text) if len(frame) else frame
    width = shutil.get_terminal_size().columns - 4 if sys.stdout.isatty() else None
    if not row_ids and len(frame):
        # The first column names the rows, and so belongs at the left of every block.
        first = cells.columns[0]
        cells = cells.set_index(first).rename_axis(index=None, columns=first)
    text = cells.to_string(line_width=width) if len(frame) else "  ".join(table.schema.names())
    for line in text.split("\n"):
        say(f"  {line}".rstrip())
    if hidden := len(table) - len(frame):
        say(f"  … and {counted(hidden, 'more row')}; --rows shows more.")


def show_summary(name: str, summary: Summary, rows: int | None = None, tables: int = 1) -> None:
    say(f"{name}: {summary.headline}", bold=True)
    show_facts(summary.facts)
    for title, table in list(summary.tables.items())[:tables]:
        say(f"\n  {title}", bold=True)
        named_rows = table.schema.columns[0].type == "text"
        show_table(table, rows, row_ids=not named_rows)
