"""Writing to the terminal. Users' text is never read as markup or as an escape sequence."""

import errno
import io
import os
import re
import shutil
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import typer

from kernelflow.cli import Status
from kernelflow.errors import cause_and_cure, counted
from kernelflow.node.ports import Summary
from kernelflow.tables.cells import cell_text
from kernelflow.tables.table import Table

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def prepare_streams() -> None:
    """Let any text be printed, also in a narrow encoding or, as under pythonw, to no stream."""
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name) or Path(os.devnull).open("w")  # noqa: SIM115
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
        setattr(sys, name, stream)


def visible(text: str) -> str:
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def write_line(line: str, *, err: bool = False) -> None:
    """When the reader has left, as `head` does, the command still finishes its work."""
    try:
        typer.echo(line, err=err)
    except OSError as error:
        stream = sys.stderr if err else sys.stdout
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        # Windows calls a closed pipe an invalid argument.
        if error.errno not in (errno.EPIPE, errno.EINVAL) and not err:
            raise not_written("The output", error) from error


def say(text: str = "", *, bold: bool = False) -> None:
    write_line(typer.style(visible(text), bold=True) if bold else visible(text))


def complain(
    level: Literal["warning", "error"], text: str, cause: BaseException | None = None
) -> None:
    if cause:
        traceback.print_exception(cause)
    label = typer.style(f"{level}:", fg="red" if level == "error" else "yellow", bold=True)
    write_line(f"{label} {visible(text)}", err=True)


def not_written(file: object, error: Exception) -> typer.Exit:
    """Say why. The result is for a command to raise, if it has nothing else to do."""
    complain("error", f"{file} was not written: {cause_and_cure(error)}")
    return typer.Exit(Status.NODE_FAILED)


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
        say(f"  and {counted(hidden, 'more row')}; --rows shows more.")


def show_summary(name: str, summary: Summary, rows: int | None = None, tables: int = 1) -> None:
    say(f"{name}: {summary.headline}", bold=True)
    show_facts(summary.facts)
    for title, table in list(summary.tables.items())[:tables]:
        say(f"\n  {title}", bold=True)
        named_rows = table.schema.columns[0].type == "text"
        show_table(table, rows, row_ids=not named_rows)
