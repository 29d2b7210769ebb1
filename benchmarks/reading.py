"""The CSV Reader beside `pandas.read_csv` at its defaults, on a million generated rows.

Ours is a whole run of that node, in a process that has its libraries loaded. The file is new to it
each time, so hashing it for the cache and detecting its layout count too. Both may use every core.
"""

import shutil
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import kernelflow
from kernelflow.tables.delimited import write_delimited

ROWS, REPEATS = 1_000_000, 5


def numbers(random: np.random.Generator) -> pd.DataFrame:
    return pd.DataFrame(random.normal(size=(ROWS, 10)).round(6)).add_prefix("x")


def mixed(random: np.random.Generator) -> pd.DataFrame:
    x, y = random.normal(size=(2, ROWS)).round(5)
    columns = {
        "id": np.arange(ROWS),
        "site": random.choice(["north", "south", "east", "west"], ROWS),
        "customer": np.char.add("Customer ", random.integers(0, 200_000, ROWS).astype(str)),
        "day": (np.datetime64("2020-01-01") + random.integers(0, 1500, ROWS)).astype(str),
        "count": random.poisson(4, ROWS),
        "price": random.lognormal(3, 1, ROWS).round(2),
        "x": np.where(random.random(ROWS) < 0.05, np.nan, x),
        "y": y,
        "note": random.choice(["", "late, damaged", "fine", 'said "no"'], ROWS),
        "kind": random.choice(["yes", "no"], ROWS),
    }
    return pd.DataFrame(columns)


def read(path: Path) -> None:
    workflow = path.with_suffix(".yaml")
    workflow.write_text(
        f"format: 1\nnodes:\n  read: {{type: csv_reader, settings: {{path: {path.name}}}}}\n"
    )
    assert kernelflow.load(workflow).run().ok


def seconds(reader: Callable[[Path], object], path: Path) -> tuple[float, float]:
    """On the clock, and of all cores together."""
    clock, cores = time.perf_counter(), time.process_time()
    reader(path)
    return time.perf_counter() - clock, time.process_time() - cores


def row(title: str, frame: pd.DataFrame, folder: Path) -> str:
    path, runs = folder / "rows.csv", []
    write_delimited(frame, path)
    for turn in range(REPEATS + 1):
        path = Path(shutil.move(path, folder / f"rows{turn}.csv"))
        runs.append((*seconds(read, path), *seconds(pd.read_csv, path)))
    ours, our_cpu, theirs, their_cpu = map(statistics.median, zip(*runs[1:], strict=True))
    cells = (
        f"{ours:.2f} / {theirs:.2f} | **{theirs / ours:.2f}×** | {our_cpu:.2f} / {their_cpu:.2f}"
    )
    return f"| {title} | {cells} |"


def main() -> None:
    print("| 1,000,000 × 10 | s (ours / pandas) | ratio | CPU s |\n|---|---|---|---|")
    for title, make in (("numbers", numbers), ("numbers, text, gaps and dates", mixed)):
        with tempfile.TemporaryDirectory() as folder:
            print(row(title, make(np.random.default_rng(0)), Path(folder)), flush=True)


if __name__ == "__main__":
    main()
