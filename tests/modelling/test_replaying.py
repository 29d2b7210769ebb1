"""Test & Score and the Tuner resume from the cache, show progress and can be cancelled."""

import threading
from collections import Counter

import pytest

import kernelflow
from kernelflow.caching.cache import Cache
from kernelflow.caching.disk_cache import DiskCache
from kernelflow.extend import Learner
from kernelflow.planning.planner import make_plan
from kernelflow.running import runner
from kernelflow.running.events import Progressed
from kernelflow.workflow_file import read_workflow
from kernelflow_nodes.prepare.normalizer import Normalizer
from tests.modelling.studies import blobs, study

CLASSES = {"target": "y", "features": ["x", "z"]}
NODES = {
    "scale": ("normalizer", "read"),
    "svm": ("svm_learner", "scale", CLASSES),
    "knn": ("kernel_nearest_neighbours", "scale", CLASSES),
    "tuned": (
        "tuner",
        {"model": "svm"},
        {"ranges": {"svm.overlap_penalty": [2, 4, 8]}, "folds": 2},
    ),
    "compare": ("test_and_score", {"models": ["svm"]}, {"folds": 4}),
}


@pytest.fixture
def fits(monkeypatch):
    counts = Counter()

    def count(owner):
        execute = owner.execute

        def counting(self, *arguments, **inputs):
            counts[self.info.title] += 1
            return execute(self, *arguments, **inputs)

        monkeypatch.setattr(owner, "execute", counting)

    count(Learner)
    count(Normalizer)
    return counts


def run_in_new_process(folder, nodes, only):
    study(folder, nodes, read=blobs(40))
    return kernelflow.load(folder / "w.yaml", cache=folder / "cache").run(only=only)


def test_a_step_is_fitted_once_in_each_fold_and_another_model_leaves_the_others_be(tmp_path, fits):
    first = run_in_new_process(tmp_path, NODES, "compare")
    assert fits == {"Normalizer": 5, "SVM Learner": 5}
    both = ("test_and_score", {"models": ["knn", "svm"]}, {"folds": 4, "metric": "auc"})
    second = run_in_new_process(tmp_path, NODES | {"compare": both}, "compare")
    assert fits["SVM Learner"] == 5
    assert second["compare"].metrics["svm.accuracy"] == first["compare"].metrics["svm.accuracy"]


def test_a_wider_range_runs_only_the_new_trials(tmp_path, fits):
    run_in_new_process(tmp_path, NODES, "tuned")
    # As drawn; three trials and the defaults in two folds; and the best again.
    assert fits == {"Normalizer": 1 + 2, "SVM Learner": 1 + 4 * 2 + 1}
    fits.clear()
    wider = (
        "tuner",
        {"model": "svm"},
        {"ranges": {"svm.overlap_penalty": [2, 4, 8, 16]}, "folds": 2},
    )
    assert run_in_new_process(tmp_path, NODES | {"tuned": wider}, "tuned").ok
    assert fits["SVM Learner"] == 2 + 1


@pytest.mark.parametrize("node", ["tuned", "compare"])
def test_a_run_shows_progress_stops_when_cancelled_and_resumes(tmp_path, monkeypatch, fits, node):
    monkeypatch.setattr(runner, "POLL_SECONDS", 0.0001)
    monkeypatch.setattr(runner, "usable_cores", lambda: 1)
    expected = study(tmp_path, NODES, read=blobs(40)).run(only=node)[node].metrics
    whole, plan, cancel = (
        fits.pop("SVM Learner"),
        make_plan(read_workflow(tmp_path / "w.yaml")),
        threading.Event(),
    )

    def listener(event):
        if isinstance(event, Progressed) and event.step.id == node and event.fraction > 0.5:
            cancel.set()

    def run(**options):
        return runner.run_plan(
            plan, [node], cache=Cache(disk=DiskCache(tmp_path / "cache")), **options
        )

    assert run(cancel=cancel, listener=listener)[node].state == "cancelled"
    assert 1 < fits.pop("SVM Learner") < whole
    assert run()[node].metrics == pytest.approx(expected, nan_ok=True)
    assert fits["SVM Learner"] <= whole / 2
