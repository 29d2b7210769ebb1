"""What runs in a script's own process: `python -m kernelflow.scripting.child SCRATCH PARENT`."""

import os
import random
import runpy
import shutil
import sys
import threading
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.errors import NodeError
from kernelflow.scripting import lifetime
from kernelflow.scripting.exchange import (
    OUTPUT,
    SCRIPT_FILE,
    Answer,
    Order,
    last_words,
    read_frame,
    write_frame,
)
from kernelflow.scripting.file_log import FileLog
from kernelflow.tables.frames import table_of
from kernelflow.tables.names import unique_name


def main(scratch: Path, parent: int) -> None:
    lifetime.hold_children()
    threading.Thread(target=_end_with, args=(parent, scratch), daemon=True).start()
    answer = Answer()
    try:
        _run(Order.read(scratch), scratch, answer)
    except NodeError as error:
        answer.error = str(error)
    answer.write(scratch)


def _end_with(parent: int, scratch: Path) -> None:
    lifetime.wait_for_end_of(parent)
    shutil.rmtree(scratch, ignore_errors=True)
    lifetime.kill_all(os.getpid())


def _run(order: Order, scratch: Path, answer: Answer) -> None:
    given: dict[str, Any] = {"variables": order.variables}
    for name, index_name in order.index_names.items():
        # A copy, because Arrow's own memory is read-only.
        given[name] = read_frame(scratch, name).rename_axis(index_name).copy()
    os.chdir(order.folder)
    random.seed(order.seed)
    np.random.seed(order.seed)  # noqa: NPY002  It is the one that pandas and scikit-learn draw from.
    script = scratch / SCRIPT_FILE
    log = FileLog(Path(order.folder), script.read_text("utf-8") + str(order.variables))
    try:
        names = runpy.run_path(str(script), given, "__main__")
    except BaseException as error:
        answer.error, answer.line = explained(error, str(script))
        return
    answer.files_read = log.files_read()
    frame, answer.source = plain_frame(output_in(names), order.index_names, answer.warnings)
    write_frame(frame, scratch, OUTPUT)


def explained(error: BaseException, script: str) -> tuple[str, int | None]:
    """Print the traceback from the script on. Gives the message, and the script's last line."""
    trace = error.__traceback__
    while trace and trace.tb_frame.f_code.co_filename != script:
        trace = trace.tb_next
    text = "".join(traceback.format_exception(type(error), error, trace))
    print(text.replace(script, SCRIPT_FILE), end="", file=sys.__stderr__)
    lines = [one.lineno for one in traceback.extract_tb(trace) if one.filename == script]
    if isinstance(error, SyntaxError) and error.filename == script:
        lines.append(error.lineno)
    return last_words(error).removesuffix(".") + "." + _cure(error), lines[-1] if lines else None


def _cure(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return " Let the script run to its end, or raise an exception to say what is wrong."
    if isinstance(error, NameError) and (error.name or "").rstrip("_23") == "table":
        return " The inputs are 'table', 'table_2' and 'table_3', each only if it is connected."
    if isinstance(error, ModuleNotFoundError):
        top = (error.name or "").partition(".")[0]
        if top and (Path(f"{top}.py").exists() or Path(top, "__init__.py").exists()):
            return ' To import from the workflow\'s folder, first call sys.path.append(".").'
        return f" Install it for the Python that runs Kernelflow, which is {sys.executable}."
    return ""


def output_in(names: Mapping[str, Any]) -> pd.DataFrame:
    if OUTPUT not in names:
        raise NodeError(f"The script gave no result. Assign a DataFrame to '{OUTPUT}'.")
    if not isinstance(found := names[OUTPUT], pd.DataFrame):
        cure = "Call .to_frame() on it." if isinstance(found, pd.Series) else "Make one of it."
        kind = type(found).__name__
        raise NodeError(f"'{OUTPUT}' is of type {kind}, but must be a pandas DataFrame. {cure}")
    return found


def plain_frame(
    frame: pd.DataFrame, index_names: Mapping[str, str], warnings: list[str]
) -> tuple[pd.DataFrame, str | None]:
    """The frame in a table's types, and the input whose row ids it still has.

    pandas keeps an index's name just as long as its labels. Numbers alone would tell nothing: after
    a sort and `reset_index(drop=True)`, they are the old ids on other rows.
    """
    source, ids = None, None
    for name, level in index_names.items():
        if list(frame.index.names).count(level) == 1:
            labels = frame.index.get_level_values(level)
            if labels.dtype.kind in "iu" and not labels.hasnans:
                source, ids = name, pd.Index(labels.to_numpy(np.int64))
                frame = frame.reset_index(level, drop=True)
                break
    plain = table_of(_with_named_labels(frame), warnings.append).to_pandas()
    return plain if ids is None else plain.set_axis(ids), source


def _with_named_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Only labels with a name become a column, and those of `describe()` or `corr()` have none."""
    names = list(frame.index.names)
    for place, name in enumerate(names):
        if (
            name is None
            and len(frame)
            and frame.index.get_level_values(place).dtype.kind not in "iu"
        ):
            names[place] = unique_name("index", set(map(str, [*frame.columns, *names])))
    return frame.rename_axis(names)


if __name__ == "__main__":
    scratch, parent = sys.argv[1:]
    del sys.argv[1:]  # They are not for the script.
    main(Path(scratch), int(parent))
