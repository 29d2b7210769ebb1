"""Whole `kernelflow run` commands beside the scripts that they replace, process for process.

    python benchmarks/workflows.py [iris] [grid] [pipeline] [reading] [folds]

The scripts are in `peer_scripts/`. Peak memory is measured on Linux and macOS only. The last two
parts time a piece of a run, each in a table of its own: see `reading.py` and `folds.py`.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).parent
WORKFLOWS = HERE.parent / "workflows"
KERNELFLOW = ["-m", "kernelflow", "run", "--quiet"]


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def measure(arguments: list[object]) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    if hasattr(os, "wait4"):
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    else:
        megabytes = float("nan")
    if process.wait():
        sys.exit(f"Failed: {arguments}")
    return Cost(time.perf_counter() - started, megabytes)


def take_turns(ours: list[object], script: str, *arguments: object, repeats: int) -> str:
    """The cells that compare a run with a script. A change in the machine's speed meets both."""
    theirs = [HERE / "peer_scripts" / script, *arguments]
    runs = [(measure([*KERNELFLOW, *ours]), measure(theirs)) for _ in range(repeats)]
    we, they = (
        Cost(*map(statistics.median, zip(*side, strict=True))) for side in zip(*runs, strict=True)
    )
    return (
        f"{we.seconds:.2f} | {they.seconds:.2f} | {they.seconds / we.seconds:.2f}× "
        f"| {we.megabytes:.0f} | {they.megabytes:.0f}"
    )


def race(job: str, ours: list[object], script: str, *arguments: object, repeats: int) -> None:
    print(f"| {job} | {take_turns(ours, script, *arguments, repeats=repeats)} |", flush=True)


def iris() -> None:
    data = WORKFLOWS / "data" / "iris.csv"
    race("iris", [WORKFLOWS / "iris_svm.yaml"], "iris_svm.py", data, repeats=7)


def grid() -> None:
    measure([*KERNELFLOW, WORKFLOWS / "spam_svm.yaml"])  # The solver is compiled once per install.
    data = WORKFLOWS / "data" / "spam.csv"
    for name in ("spam_tuning.yaml", "spam_loops.yaml"):
        race(name, [WORKFLOWS / name], "spam_grid.py", data, repeats=3)


def pipeline() -> None:
    with tempfile.TemporaryDirectory() as folder:
        measure([HERE / "peer_scripts" / "make_rows.py", folder])
        ours = [HERE / "pipeline.yaml", "--set", f"folder={folder}"]
        race("1,000,000 × 10", ours, "pipeline.py", folder, repeats=3)


def main(names: list[str]) -> None:
    races = {part.__name__: part for part in (iris, grid, pipeline)}
    names = names or [*races, "reading", "folds"]
    if chosen := [races[name] for name in names if name in races]:
        print("| job | Kernelflow, s | script, s | speed-up | Kernelflow, MB | script, MB |")
        print("|---|---|---|---|---|---|")
    for part in chosen:
        part()
    # In processes of their own, since a command starts with the peak memory of its parent.
    for name in (name for name in names if name not in races):
        print(flush=True)
        subprocess.run([sys.executable, HERE / f"{name}.py"], check=True)


if __name__ == "__main__":
    main(sys.argv[1:])
