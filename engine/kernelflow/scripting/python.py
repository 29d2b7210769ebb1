"""Checking Python code without running it, and running it on tables."""

import os
import signal
import sys
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from kernelflow.errors import CodeError, NodeError
from kernelflow.modelling.steps import stamp_of
from kernelflow.node.base import Context
from kernelflow.node.script import SCRIPT_STAMP
from kernelflow.scripting.exchange import (
    OUTPUT,
    SCRIPT_FILE,
    Answer,
    Order,
    last_words,
    read_frame,
    write_frame,
)
from kernelflow.scripting.lineage import traced
from kernelflow.scripting.process import run_process
from kernelflow.tables.names import unique_name
from kernelflow.tables.table import Table

_ENVIRONMENT = {
    "PYTHONIOENCODING": "utf-8:backslashreplace",
    "PYTHONHASHSEED": "0",  # Or a set of texts would have another order in every run.
    "MPLBACKEND": "agg",  # Or plt.show() would wait for ever.
}


class ScriptResult(NamedTuple):
    table: Table
    files_read: list[Path]


def check_python(code: str) -> None:
    """Raises `CodeError` for a mistake of syntax. None of the code runs."""
    try:
        compile(code, SCRIPT_FILE, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        message = last_words(error).removesuffix(".") + "."
        raise CodeError(message, "code", getattr(error, "lineno", None)) from None


def run_python(
    context: Context,
    code: str,
    tables: Mapping[str, Table],
    *,
    variables: Mapping[str, Any],
    folder: Path,
    seed: int,
) -> ScriptResult:
    """Each table is a DataFrame of its name. Raises `NodeError` if the code gives no result."""
    # The index of `table_2` is called `row_id_2`.
    index_names = {
        name: unique_name(name.replace("table", "row_id"), table.schema)
        for name, table in tables.items()
    }
    with TemporaryDirectory(prefix="kernelflow-", ignore_cleanup_errors=True) as made:
        scratch = Path(made).resolve()
        if not folder.is_dir():
            context.warn(
                f"The folder {folder} is not on the machine that ran the script, so it ran in a "
                "temporary one. If it uses files, give every worker that folder."
            )
            folder = scratch
        # With a byte order mark, no `# coding:` line can make the code mean other than it shows.
        (scratch / SCRIPT_FILE).write_bytes(code.encode("utf-8-sig"))
        Order(str(folder), index_names, dict(variables), seed).write(scratch)
        for name, table in tables.items():
            context.progress(0.0)
            write_frame(table.to_pandas(), scratch, name)
        answer = _answer(context, scratch)
        frame = read_frame(scratch, OUTPUT)
    context.warnings += answer.warnings
    stamp = stamp_of(SCRIPT_STAMP, [repr((code.split(), sorted(variables.items()))).encode()])
    table = traced(frame, tables, answer.source, stamp)
    return ScriptResult(table, list(map(Path, answer.files_read)))


def _answer(context: Context, scratch: Path) -> Answer:
    # -P keeps the current folder off the path of imports, and -u lets prints through at once.
    options = ["-P", "-u", "-X", "utf8", "-X", "faulthandler"]
    command = [sys.executable, *options, "-m", "kernelflow.scripting.child"]
    environment = {"OMP_NUM_THREADS": str(context.threads), **os.environ, **_ENVIRONMENT}
    status = run_process([*command, str(scratch), str(os.getpid())], environment, context)
    try:
        answer = Answer.read(scratch)
    except (OSError, ValueError):
        raise NodeError(_sudden_end(status), "code") from None
    if answer.error:
        raise CodeError(answer.error, "code", answer.line)
    return answer


def _sudden_end(status: int) -> str:
    how = f"with exit status {status}"
    if status < 0:
        how = f"by signal {-status} ({signal.strsignal(-status)})"
    return (
        f"The script's process ended {how} before it gave a result. It may have crashed, run out "
        "of memory or called os._exit. See what it printed."
    )
