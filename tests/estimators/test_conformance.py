"""The estimators keep scikit-learn's conventions, and work inside its tools."""

import inspect
import pickle
import subprocess
import sys
import threading

import numpy as np
import pytest
from sklearn import svm
from sklearn.base import clone
from sklearn.datasets import load_iris, make_classification
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import estimator_checks
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_info, threadpool_limits

from kernelflow_sklearn import SVC, SVR, NuSVC, NuSVR, OneClassSVM, limits
from tests.support import blocks

IRIS = load_iris(return_X_y=True)


@pytest.mark.parametrize("kind", [SVC, NuSVC, SVR, NuSVR, OneClassSVM])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.filterwarnings(r"ignore:.*max_iter=1000")  # One check sets that limit.
def test_check_estimator_passes(kind):
    for result in estimator_checks.check_estimator(kind(), on_fail=None):
        name, failure = result["check_name"], result["exception"]
        if kind is NuSVC and name.startswith("check_sample_weight_equivalence"):
            # Their classes allow no nu above 0.353, whoever fits them.
            assert "nu is infeasible" in str(failure)
            getattr(estimator_checks, name)("NuSVC", NuSVC(nu=0.35))
        elif (name, result["status"]) != ("check_array_api_input", "skipped"):
            assert result["status"] == "passed", (name, failure)


@pytest.mark.parametrize("ours", [SVC, NuSVC, SVR, NuSVR, OneClassSVM])
def test_the_arguments_and_defaults_are_scikit_learns(ours):
    def arguments(kind):
        found = inspect.signature(kind).parameters.values()
        return [(p.name, p.kind, False if p.default == "deprecated" else p.default) for p in found]

    theirs = getattr(svm, ours.__name__)
    assert arguments(ours) == arguments(theirs)
    assert not hasattr(ours(**theirs().get_params()).fit(*IRIS), "predict_proba")


def test_a_search_over_a_pipeline_in_two_processes_finds_what_scikit_learn_finds():
    def search(kind, jobs):
        pipeline = make_pipeline(StandardScaler(), kind())
        grid = {"svc__C": [0.1, 10], "svc__kernel": ["linear", "rbf"]}
        return GridSearchCV(pipeline, grid, cv=3, n_jobs=jobs).fit(*IRIS)

    ours, theirs = search(SVC, 2), search(svm.SVC, 1)
    assert ours.cv_results_["mean_test_score"] == pytest.approx(
        theirs.cv_results_["mean_test_score"]
    )
    copy = pickle.loads(pickle.dumps(ours))
    assert (copy.decision_function(IRIS[0]) == ours.decision_function(IRIS[0])).all()
    # Each of joblib's workers has its share of the cores, or what the environment says.
    (allowed, pools), _ = Parallel(2)(
        delayed(lambda: (limits.resources_now(200).threads, threadpool_info()))() for _ in range(2)
    )
    assert allowed == min(pool["num_threads"] for pool in pools)


def test_a_precomputed_kernel_is_split_by_rows_and_columns():
    x, y = IRIS
    scores = cross_val_score(SVC(kernel="precomputed"), x @ x.T, y)
    assert scores == pytest.approx(cross_val_score(svm.SVC(kernel="linear"), x, y))


@pytest.mark.parametrize("user_api", [None, "blas", "openmp"])
def test_our_threads_obey_threadpoolctl_and_leave_its_limits_as_they_were(monkeypatch, user_api):
    x, y = make_classification(1400, n_classes=7, n_informative=4, random_state=0)
    started, start = [], threading.Thread.start
    monkeypatch.setattr(threading.Thread, "start", lambda t: (started.append(t), start(t)))
    monkeypatch.setattr(limits, "usable_cores", lambda: 2)
    with threadpool_limits(2):
        with threadpool_limits(1, user_api):
            alone = SVC().fit(x, y).decision_function(x)
        assert not started
        before = threadpool_info()
        shared = SVC().fit(x, y).decision_function(x)
        assert started
        assert threadpool_info() == before
    assert (alone == shared).all()


def test_a_failed_fit_leaves_no_half_of_a_model():
    model = NuSVC().fit(*IRIS)
    with pytest.raises(ValueError, match="the classes 'b' and 'a' differ too much in size"):
        model.fit(IRIS[0], np.where(np.arange(150) < 5, "a", "b"))
    with pytest.raises(ValueError, match="not fitted"):
        model.predict(IRIS[0])
    assert clone(model).get_params() == model.get_params()


def test_a_fit_loads_neither_libsvm_nor_the_rest_of_kernelflow():
    code = (
        "import sys, kernelflow_sklearn as k\n"
        "k.SVC(probability=True).fit([[0], [1]], [0, 1]).predict_proba([[2]])\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"sklearn.svm", "kernelflow", "kernelflow_nodes", "PyQt6", "numba"} & set(loaded)


def test_the_manuals_examples_run(examples, monkeypatch, capsys):
    monkeypatch.chdir(examples)
    exec("\n".join(blocks("docs/scikit-learn.md", "python")), {})
    scores = [float(line.split()[0]) for line in capsys.readouterr().out.splitlines()]
    assert len(scores) == 2
    assert min(scores) > 0.9
