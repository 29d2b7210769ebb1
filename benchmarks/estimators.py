"""Warm fit times of our SVC, of the solver beneath it, and of scikit-learn's SVC.

They are CPU times on one thread, the least of several turns, on letters A to M against N to Z.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import svm_data
from sklearn import svm
from threadpoolctl import threadpool_limits

from kernelflow_ml.kernels import Rbf
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import fit_classifier
from kernelflow_sklearn import SVC


def milliseconds(fit: Callable[[], object]) -> float:
    start = time.process_time()
    fit()
    return 1000 * (time.process_time() - start)


def main() -> None:
    task = svm_data.load("letter-halves", Path())
    print("| rows | `SVC` | the solver alone | `sklearn.svm.SVC` |\n|---|---|---|---|")
    for rows, turns in ((200, 50), (2_000, 10), (10_000, 3)):
        x, y = task.x[:rows], task.codes[:rows]
        fits = [
            partial(SVC(C=task.penalty, gamma=task.gamma).fit, x, y),
            partial(
                fit_classifier, x, y, Rbf(task.gamma), penalty=task.penalty, resources=Resources(1)
            ),
            partial(svm.SVC(C=task.penalty, gamma=task.gamma).fit, x, y),
        ]
        with threadpool_limits(1):
            times = [[milliseconds(fit) for fit in fits] for _ in range(turns)]
        print(f"| {rows:,} |", *(f"{min(own):,.1f} ms |" for own in zip(*times, strict=True)))


if __name__ == "__main__":
    main()
