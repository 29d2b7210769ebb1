"""Landmarks beside `Nystroem` with stochastic gradients, and beside our exact fit.

    python benchmarks/landmarks.py [--rows 1000000] [SET ...]

The sets are `generated` (the default), `friedman`, `letter` and `shuttle`; `--rows` sizes the first
two. Each contender has a process of its own and all cores, and its peak memory includes the data.
With a million rows, scikit-learn needs about 8 GB.
"""

import argparse
import math
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import svm_data
from svm_data import Task

from kernelflow_ml import landmarks, svm
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.kernels import Rbf

TEST_ROWS = 100_000
EPSILON = 0.1
Predict = Callable[[Floats], Any]


def generated(rows: int, seed: int) -> tuple[Floats, Indices]:
    """Twelve normal features, of which seven decide the class, with some noise."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 12))
    score = np.sin(2 * x[:, 0]) * x[:, 1] + (x[:, 2:5] ** 2).sum(axis=1) / 2 - 1.3
    return x, (score + x[:, 5] * x[:, 6] + random.normal(0, 0.5, rows) > 0).astype(np.intp)


def load(name: str, rows: int) -> Task:
    if name == "generated":
        return Task(*generated(rows, 0), *generated(TEST_ROWS, 1), 1.0, 0.08)
    if name == "friedman":
        x, y = svm_data.friedman(rows + TEST_ROWS)
        targets: Any = y  # Numbers in the place of the classes.
        return Task(x[:rows], targets[:rows], x[rows:], targets[rows:], 10.0, 0.05)
    return svm_data.load(name, Path())


def is_regression(task: Task) -> bool:
    return task.codes.dtype.kind == "f"


def ours(task: Task, count: int | None) -> Predict:
    solver: Any = landmarks if count else svm
    settings = {"penalty": task.penalty} | ({"landmarks": count} if count else {})
    data = task.x, task.codes, Rbf(task.gamma)
    if is_regression(task):
        machines = solver.fit_regressor(*data, epsilon=EPSILON, **settings).model
        return lambda x: machines.decide(x)[:, 0]
    classifier = solver.fit_classifier(*data, **settings).model
    return lambda x: classifier.predict(x).codes


def theirs(task: Task, count: int | None) -> Predict:
    from sklearn.kernel_approximation import Nystroem
    from sklearn.linear_model import SGDClassifier, SGDRegressor
    from sklearn.pipeline import make_pipeline

    same: dict[str, Any] = {"alpha": 1 / (task.penalty * len(task.x)), "random_state": 0}
    if is_regression(task):
        linear = SGDRegressor(loss="epsilon_insensitive", epsilon=EPSILON, **same)
    else:
        linear = SGDClassifier(n_jobs=-1, **same)
    features = Nystroem(gamma=task.gamma, n_components=count, random_state=0)
    # In float32 it takes half the memory, and less time.
    fitted = make_pipeline(features, linear).fit(task.x.astype(np.float32), task.codes)
    return lambda x: fitted.predict(x.astype(np.float32))


# How each fits, on how many landmarks, and on which share of the rows.
CONTENDERS = {
    "Nystroem and SGD, 1,000 components": (theirs, 1000, 1.0),
    "1,000 landmarks": (ours, 1000, 1.0),
    "2,000 landmarks": (ours, 2000, 1.0),
    "exact, a tenth of the rows": (ours, None, 0.1),
    "exact": (ours, None, 1.0),
}


def part_of(task: Task, share: float) -> Task:
    """The first rows of each class, so that a rare one is not lost."""
    groups = np.zeros(len(task.x), np.intp) if is_regression(task) else task.codes
    members = (np.flatnonzero(groups == group) for group in np.unique(groups))
    rows = np.sort(np.concatenate([own[: math.ceil(share * len(own))] for own in members]))
    return task if share == 1 else replace(task, x=task.x[rows], codes=task.codes[rows])


def measure(name: str, rows: int, contender: str) -> tuple[int, float, float, str]:
    """The set's rows, the seconds to fit, the peak memory in GB, and the score on other rows."""
    task, (fit, count, share) = load(name, rows), CONTENDERS[contender]
    fit(
        load("friedman" if is_regression(task) else "generated", 10_000), count and 100
    )  # Compiles.
    part = part_of(task, share)
    started = time.perf_counter()
    predict = fit(part, count)
    seconds = time.perf_counter() - started
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    found = np.concatenate([predict(part) for part in np.array_split(task.test_x, 10)])
    if is_regression(task):
        score = f"RMSE {np.sqrt(np.mean((found - task.test_codes) ** 2)):.3f}"
    else:
        score = f"{np.mean(found == task.test_codes):.4f}"
    return len(task.x), seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e9, score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", default=["generated"])
    parser.add_argument("--rows", type=int, default=1_000_000)
    options = parser.parse_args()
    print("| set | fit | s | Nystroem's time ÷ this | peak GB | accuracy |")
    print("|---|---|---|---|---|---|")
    for name in options.sets:
        peer = 0.0
        for contender in CONTENDERS:
            if contender == "exact" and name not in svm_data.SETS and options.rows > 100_000:
                continue
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                job = process.submit(measure, name, options.rows, contender)
                rows, seconds, peak, score = job.result()
            peer = peer or seconds
            cells = f"{seconds:.3g} | {peer / seconds:.3g} | {peak:.2f} | {score}"
            print(f"| {name}, {rows:,} rows | {contender} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
