"""What ten times the rows, columns, classes, nodes or trials cost in time and memory.

    python benchmarks/scaling.py [JOB ...]

The names of the jobs are the keys of `JOBS`. Without any, all of them run.
Each size runs in a process of its own, after a small run that has loaded the libraries. Memory is
the peak resident size above that of the process before the run.
"""

import gc
import json
import multiprocessing
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

import kernelflow
from kernelflow.editing.edits import set_setting
from kernelflow.planning.planner import make_plan
from kernelflow.report.page import write_report
from kernelflow.running.runner import run_plan
from kernelflow.workflow_file import read_workflow, write_workflow

IRIS = str(Path(__file__).parents[1] / "workflows" / "data" / "iris.csv")
REPEATS = 3


def node(kind: str, inputs: dict[str, str] | None = None, **settings: object) -> dict:
    return {"type": kind, "inputs": inputs or {}, "settings": settings}


def read_rows(folder: Path, rows: int) -> dict:
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 10)).round(5)).add_prefix("x")
    table["kind"] = np.where(table.x0 + table.x1 + random.normal(size=rows) > 0, "yes", "no")
    table.loc[::50, "x2"] = np.nan
    table.insert(0, "site", random.choice(["north", "south", "west"], rows))
    table.to_csv(folder / "rows.csv", index=False)
    return {"read": node("csv_reader", path="rows.csv")}


def prepare(folder: Path, rows: int) -> dict:
    return read_rows(folder, rows) | {
        "fill": node("missing_value", {"table": "read"}),
        "encode": node("one_to_many", {"table": "fill"}, columns="site"),
        "normalize": node("normalizer", {"table": "encode"}),
        "split": node("partitioner", {"table": "normalize"}, sampling="stratified", column="kind"),
        "write": node("csv_writer", {"table": "split.train"}, path="out.csv"),
    }


def reshape(folder: Path, rows: int) -> dict:
    return read_rows(folder, rows) | {
        "formula": node("math_formula", {"table": "read"}, formula="x0 * x1"),
        "filter": node("row_filter", {"table": "formula"}, condition="x3 > -1"),
        "sort": node("sorter", {"table": "filter"}, columns="x4"),
        "group": node("group_by", {"table": "sort"}, groups="site"),
        "join": node("joiner", {"left": "sort", "right": "group"}, keys="site"),
        "describe": node("statistics", {"table": "join"}),
    }


def score(folder: Path, rows: int) -> dict:
    """The model is fitted on 2,000 rows at either size."""
    return read_rows(folder, rows) | {
        "split": node("partitioner", {"table": "read"}, rows=2000, sampling="first"),
        "learn": node("svm_learner", {"table": "split.train"}, probabilities=True),
        "predict": node("predictor", {"model": "learn", "table": "split.test"}, probabilities=True),
        "score": node("scorer", {"table": "predict"}),
        "roc": node("roc_curve", {"table": "predict"}),
    }


def read_columns(folder: Path, columns: int) -> dict:
    random = np.random.default_rng(0)
    values = random.normal(size=(100, columns)).round(4)
    values[::10, ::7] = np.nan
    table = pd.DataFrame(values).add_prefix("x")
    kinds = pd.Series(np.where(table.x1 + table.x2 > 0, "yes", "no"), name="kind")
    pd.concat([table, kinds], axis=1).to_csv(folder / "rows.csv", index=False)
    return {"read": node("csv_reader", path="rows.csv")}


def prepare_columns(folder: Path, columns: int) -> dict:
    return read_columns(folder, columns) | {
        "fill": node("missing_value", {"table": "read"}),
        "normalize": node("normalizer", {"table": "fill"}),
        "split": node("partitioner", {"table": "normalize"}),
        "write": node("csv_writer", {"table": "split.train"}, path="out.csv"),
    }


def learn_columns(folder: Path, columns: int) -> dict:
    return read_columns(folder, columns) | {
        "split": node("partitioner", {"table": "read"}),
        "fill": node("missing_value", {"table": "split.train"}),
        "normalize": node("normalizer", {"table": "fill"}),
        "learn": node("svm_learner", {"table": "normalize"}),
        "pipeline": node("pipeline", {"model": "learn"}),
        "save": node("model_writer", {"model": "pipeline"}, path="wide.kfmodel"),
        "predict": node("predictor", {"model": "pipeline", "table": "split.test"}),
    }


def classes(folder: Path, count: int) -> dict:
    """Five rows of each class to learn from, and a hundred to predict."""
    random, kinds = np.random.default_rng(0), np.arange(5 * count + 100) % count
    values = random.normal(size=(count, 10))[kinds] + random.normal(0, 0.2, (len(kinds), 10))
    table = pd.DataFrame(values.round(4)).add_prefix("x").assign(kind=[f"c{n}" for n in kinds])
    table.to_csv(folder / "rows.csv", index=False)
    return {
        "read": node("csv_reader", path="rows.csv"),
        "split": node("partitioner", {"table": "read"}, rows=5 * count, sampling="first"),
        "learn": node("svm_learner", {"table": "split.train"}),
        "save": node("model_writer", {"model": "learn"}, path="classes.kfmodel"),
        "predict": node("predictor", {"model": "learn", "table": "split.test"}),
    }


def chain(_folder: Path, count: int) -> dict:
    links = {f"n{n}": node("shuffle", {"table": f"n{n - 1}"}, seed=n) for n in range(1, count)}
    return {"n0": node("csv_reader", path=IRIS)} | links


def branches(_folder: Path, count: int) -> dict:
    nodes = {"read": node("csv_reader", path=IRIS)}
    for n in range(count // 4 - 1):
        nodes[f"split{n}"] = node("partitioner", {"table": "read"}, seed=n)
        nodes[f"learn{n}"] = node("svm_learner", {"table": f"split{n}.train"})
        nodes[f"predict{n}"] = node("predictor", {"model": f"learn{n}", "table": f"split{n}.test"})
        nodes[f"score{n}"] = node("scorer", {"table": f"predict{n}"})
    return nodes


def search(_folder: Path, trials: int) -> dict:
    penalties = {"learn.overlap_penalty": {"from": 1, "to": 10, "steps": trials}}
    return {
        "read": node("csv_reader", path=IRIS),
        "grid": node("parameter_search_start", {"table": "read"}, ranges=penalties),
        "split": node("partitioner", {"table": "grid"}),
        "learn": node("svm_learner", {"table": "split.train"}),
        "predict": node("predictor", {"model": "learn", "table": "split.test"}),
        "score": node("scorer", {"table": "predict"}),
        "best": node("parameter_search_end", {"scores": "score"}),
    }


def run(path: Path) -> None:
    result = kernelflow.load(path).run()
    assert result.ok, result


def edit(path: Path) -> None:
    write_workflow(set_setting(read_workflow(path), "n1", ["seed"], time.time_ns()), path)


def report(path: Path) -> None:
    plan = make_plan(read_workflow(path))
    write_report(plan, run_plan(plan), path.with_suffix(".html"))


class Job(NamedTuple):
    title: str
    size: int
    nodes: Callable[[Path, int], dict]
    action: Callable[[Path], None] = run


JOBS = {
    "prepare": Job("rows: read, fill, encode, normalize, split, write", 100_000, prepare),
    "reshape": Job("rows: read, compute, filter, sort, group, join, describe", 100_000, reshape),
    "score": Job("rows: read, predict, score, ROC", 100_000, score),
    "read-wide": Job("columns: read", 2000, read_columns),
    "prepare-wide": Job("columns: read, fill, normalize, split, write", 2000, prepare_columns),
    "learn-wide": Job("columns: read, prepare, learn, save, predict", 2000, learn_columns),
    "classes": Job("classes, so 100 times the machines: learn, save, predict", 100, classes),
    "chain": Job("nodes: run a chain", 1000, chain),
    "branches": Job("nodes: run branches that split, learn, predict and score", 1000, branches),
    "edit": Job("nodes: open, edit and save", 1000, chain, edit),
    "report": Job("nodes: run a chain, lay it out and write the report", 1000, chain, report),
    "search": Job("trials of a search", 300, search),
}


def write(job: Job, folder: Path, size: int) -> Path:
    folder.mkdir()
    lines = (f"  {name}: {json.dumps(one)}\n" for name, one in job.nodes(folder, size).items())
    (folder / "workflow.yaml").write_text("format: 1\nnodes:\n" + "".join(lines))
    return folder / "workflow.yaml"


def cost(action: Callable[[Path], None], warm_up: Path, path: Path) -> tuple[float, float]:
    action(warm_up)
    gc.collect()
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.005):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch).start()
    started = time.perf_counter()
    try:
        action(path)
    finally:
        done.set()
    return time.perf_counter() - started, (max(sizes) - sizes[0]) / 2**20


def row(job: Job, folder: Path) -> str:
    # With fewer than 50 classes, the small run would not load the compiled solver.
    sizes = (max(job.size // 30, 50), job.size, job.size * 10)
    warm_up, *paths = (write(job, folder / str(size), size) for size in sizes)
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        costs = [pool.apply(cost, (job.action, warm_up, path)) for path in paths * REPEATS]
    small, large = (map(statistics.median, zip(*costs[n::2], strict=True)) for n in (0, 1))
    cells = (
        f"{few:.{digits}f} → {many:.{digits}f} | **{many / few:.1f}×**"
        for few, many, digits in zip(small, large, (2, 0), strict=True)
    )
    return f"| {job.title} | {sizes[1]:,} → {sizes[2]:,} | {' | '.join(cells)} |"


if __name__ == "__main__":
    print("| job | size | s | ratio | MB | ratio |\n|---|---|---|---|---|---|")
    for name in sys.argv[1:] or JOBS:
        with tempfile.TemporaryDirectory() as scratch:
            print(row(JOBS[name], Path(scratch)), flush=True)
