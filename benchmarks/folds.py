"""The engine's cost for a fold of iris: a run's time less that in `kernelflow_ml`, by the folds.

What is left out is the time inside `fit_classifier` and `Classifier.predict`. All the rest counts:
planning, keys, the normalizer, checks, advice, the other outputs and the scores. It is CPU time on
one thread, with a new cache for each run.
"""

import statistics
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from kernelflow.planning.planner import make_plan
from kernelflow.running.runner import run_plan
from kernelflow.running.threads import on_threads
from kernelflow.workflow_file import read_workflow
from kernelflow_ml.svm import Classifier
from kernelflow_nodes.learn.svm import svm_learner

WAYS = {"tuner": "Tuner", "test_and_score": "Test & Score", "loops": "loop nodes in a search"}
REPEATS = 7


def on_one_thread(job, positions, context, cache):
    return on_threads(job, positions, replace(context, threads=1), cache)


def timed(function: Callable, seconds: list[float]) -> Callable:
    def wrapped(*arguments: object, **options: object) -> object:
        started = time.process_time()
        result = function(*arguments, **options)
        seconds.append(time.process_time() - started)
        return result

    return wrapped


def cost(node: str) -> tuple[int, float, float]:
    """The number of folds, and for each the milliseconds of the engine and of the mathematics."""
    plan, fits, predictions = make_plan(read_workflow(Path(__file__).with_suffix(".yaml"))), [], []
    with (
        patch.object(svm_learner, "fit_classifier", timed(svm_learner.fit_classifier, fits)),
        patch.object(Classifier, "predict", timed(Classifier.predict, predictions)),
    ):
        started = time.process_time()
        result = run_plan(plan, [node], spread=on_one_thread)
        whole = time.process_time() - started
    assert result.ok, result
    count, inside = len(predictions), sum(fits + predictions)
    return count, 1000 * (whole - inside) / count, 1000 * inside / count


def main() -> None:
    print("| a fold of iris in | folds | the engine, ms | fit and prediction, ms |")
    print("|---|---|---|---|")
    for node, title in WAYS.items():
        _warm_up, *runs = (cost(node) for _ in range(REPEATS + 1))
        count, engine, inside = map(statistics.median, zip(*runs, strict=True))
        print(f"| {title} | {count} | **{engine:.1f}** | {inside:.1f} |", flush=True)


if __name__ == "__main__":
    main()
