"""The Tuner, against scikit-learn's grid search and against the search loop wired by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from kernelflow import WorkflowError
from kernelflow_nodes.evaluation.folds import random_folds
from tests.modelling.studies import blobs, frame_of, ran, study, warnings_of

ROWS, NEW = blobs(60), blobs(40, seed=1)
FEATURES = ["x", "z"]
CLASSES = {"target": "y", "features": FEATURES}
CHAIN = {
    "scale": ("normalizer", "read"),
    "svm": ("svm_learner", "scale", CLASSES | {"tolerance": 1e-8}),
}
GRID = {"svm.kernel.gamma": [0.5, 40], "svm.overlap_penalty": [1, 100]}


def tuning(model="svm", **settings):
    return {"tuned": ("tuner", {"model": model}, {"folds": 3} | settings)}


def searched(learner, grid, scoring):
    folds = PredefinedSplit(random_folds(len(ROWS), 3, 42))
    search = GridSearchCV(make_pipeline(MinMaxScaler(), learner), grid, scoring=scoring, cv=folds)
    return search.fit(ROWS[FEATURES], ROWS["y"] == "yes")


@pytest.mark.parametrize(
    ("metric", "scoring"), [(None, "accuracy"), ("auc", "roc_auc"), ("f1", "f1")]
)
def test_the_trials_the_choice_and_the_refitted_model_are_scikit_learns(tmp_path, metric, scoring):
    predict = ("predictor", {"model": "tuned", "table": "new"}, {"decision_values": True})
    nodes = CHAIN | tuning(ranges=GRID, metric=metric) | {"predict": predict}
    run = ran(tmp_path, nodes, read=ROWS, new=NEW)
    grids = [{"svc__gamma": [gamma], "svc__C": [1, 100]} for gamma in (0.5, 40)]
    peer = searched(SVC(tol=1e-8), grids, scoring)
    scores = frame_of(run, "tuned", "trials")[metric or "accuracy"]
    assert scores.to_numpy() == pytest.approx(peer.cv_results_["mean_test_score"])
    best = {name: run["tuned"].metrics[name] for name in GRID}
    assert list(best.values()) == [peer.best_params_["svc__gamma"], peer.best_params_["svc__C"]]
    assert run["tuned"].outputs["model"].tuned == best
    decisions = frame_of(run, "predict")["Decision (y=yes)"].to_numpy()
    assert decisions == pytest.approx(peer.decision_function(NEW[FEATURES]), abs=1e-4)


def test_log_loss_is_minimized(tmp_path):
    nodes = CHAIN | {"knn": ("kernel_nearest_neighbours", "scale", CLASSES)}
    run = ran(
        tmp_path,
        nodes | tuning("knn", ranges={"knn.neighbours": [1, 15, 37]}, metric="log_loss"),
        read=ROWS,
    )
    grid = {"kneighborsclassifier__n_neighbors": [1, 15, 37]}
    peer = searched(KNeighborsClassifier(), grid, "neg_log_loss")
    scores = frame_of(run, "tuned", "trials")["log_loss"].to_numpy()
    assert scores == pytest.approx(-peer.cv_results_["mean_test_score"])
    assert run["tuned"].metrics["best_score"] == scores.min()


def test_it_gives_the_figures_of_the_loops_for_steps_variables_and_failures(tmp_path):
    def chain(end, source):
        return {
            f"power{end}": (
                "math_formula",
                source,
                {"formula": "x ^ ${p}", "column": "x", "replace": True},
            ),
            f"scale{end}": ("normalizer", f"power{end}"),
            f"svm{end}": ("svm_learner", f"scale{end}", CLASSES),
        }

    def search(end):
        ranges = {
            "p": [1, 2],
            f"scale{end}.method": ["z_score", "min_max"],
            f"svm{end}.overlap_penalty": [0.5, -1, 5],
        }
        return {"ranges": ranges, "strategy": "random", "trials": 6, "seed": 3}

    nodes = (
        chain("", "read")
        | tuning(**search(""))
        | chain("_2", "folds.train")
        | {
            "grid": ("parameter_search_start", "read", search("_2")),
            "folds": ("x_partitioner", "grid", {"folds": 3, "seed": 3}),
            "test": ("math_formula", "folds.test", chain("", "")["power"][2]),
            "scaled": ("normalizer_apply", {"model": "scale_2.model", "table": "test"}),
            "predict": ("predictor", {"model": "svm_2", "table": "scaled"}),
            "pool": ("x_aggregator", "predict"),
            "search": ("parameter_search_end", {"scores": "pool"}),
        }
    )
    run = ran(tmp_path, nodes, read=ROWS, variables={"p": 3})
    ours, by_hand = (frame_of(run, name, "trials").iloc[:, :-1] for name in ("tuned", "search"))
    pd.testing.assert_frame_equal(ours, by_hand.set_axis(ours.columns, axis=1), check_exact=True)
    assert run["tuned"].metrics == {
        k.replace("_2", ""): v for k, v in run["search"].metrics.items()
    }
    assert 0 < run["tuned"].metrics["failed_trials"] < 6
    formula = run["tuned"].outputs["model"].steps[0].settings["formula"]
    assert formula == f"x ^ {run['tuned'].metrics['p']}"


def test_without_ranges_it_tries_what_the_learner_declares(tmp_path):
    run = ran(tmp_path, CHAIN | tuning(strategy="random", trials=2, folds=2), read=ROWS)
    trials = frame_of(run, "tuned", "trials")
    assert trials["svm.overlap_penalty"].between(0.002, 920.582).all()
    assert trials["svm.kernel.gamma"].between(0.003, 18.195).all()


def test_another_node_takes_the_best_values_and_a_score_of_that_is_leakage(tmp_path):
    final = ("svm_learner", "scale", CLASSES | {"overlap_penalty": "${tuned.svm.overlap_penalty}"})
    nodes = (
        CHAIN
        | tuning(ranges={"svm.overlap_penalty": [7]})
        | {
            "final": final,
            "compare": ("test_and_score", {"models": ["final"]}, {"folds": 3}),
        }
    )
    run = ran(tmp_path, nodes, read=ROWS)
    assert run["compare"].metrics["best_score"] == run["tuned"].metrics["best_score"]
    assert "Leakage: 'tuned' saw 60 of the 60" in warnings_of(run, "compare")


def test_inside_test_and_score_it_scores_at_chance_on_shuffled_labels(tmp_path):
    """Of many useless columns, the best one looks good to the Tuner, and to no one else."""
    random, names = np.random.default_rng(2), [f"x{number}" for number in range(16)]
    rows = pd.DataFrame(random.normal(size=(48, 16)), columns=names)
    rows["y"] = random.permutation(["no", "yes"] * 24)
    nodes = {
        "knn": ("kernel_nearest_neighbours", "read", {"neighbours": 1}),
        **tuning("knn", ranges={"knn.features": [[name] for name in names]}, folds=2),
        "compare": ("test_and_score", {"models": ["tuned"]}, {"folds": 3}),
    }
    run = ran(tmp_path, nodes, read=rows)
    # By hand: each outer fold's choice is made without its test rows.
    outer, by_fold = random_folds(48, 3, 42), []
    for fold in range(3):
        train, test = rows[outer != fold], rows[outer == fold]
        inner = random_folds(len(train), 2, 42)

        def right(name, fit, scored):
            nearest = np.abs(scored[[name]].to_numpy() - fit[name].to_numpy()).argmin(axis=1)
            return (fit["y"].to_numpy()[nearest] == scored["y"]).mean()

        best = max(
            names, key=lambda n: sum(right(n, train[inner != k], train[inner == k]) for k in (0, 1))
        )
        by_fold.append(right(best, train, test))
    assert run["compare"].metrics["tuned.accuracy"] == pytest.approx(np.mean(by_fold))
    assert np.mean(by_fold) == pytest.approx(0.5, abs=0.1)
    assert run["tuned"].metrics["best_score"] > max(0.5, np.mean(by_fold))
    assert "Leakage" not in warnings_of(run, "compare")


def test_if_every_trial_fails_the_first_reason_is_given(tmp_path):
    nodes = CHAIN | tuning(ranges={"svm.features": [["absent"]]})
    assert "Every trial failed" in study(tmp_path, nodes, read=ROWS).run()["tuned"].error


def test_no_trial_wins_by_leaving_out_the_hard_rows(tmp_path):
    keep = ("row_filter", "read", {"column": "x", "operator": "greater_than", "value": -9})
    nodes = {"keep": keep} | CHAIN | {"scale": ("normalizer", "keep")}
    run = ran(tmp_path, nodes | tuning(ranges={"keep.value": [-9, 0]}), read=ROWS)
    folds, common = random_folds(len(ROWS), 3, 42), ROWS["x"] > 0
    by_fold = []
    for fold in range(3):
        train, test = ROWS[folds != fold], ROWS[(folds == fold) & common]
        peer = make_pipeline(MinMaxScaler(), SVC(tol=1e-8)).fit(train[FEATURES], train["y"])
        by_fold.append(peer.score(test[FEATURES], test["y"]))
    assert frame_of(run, "tuned", "trials")["accuracy"][0] == pytest.approx(np.mean(by_fold))
    assert f"scored on the {common.sum()} rows that every one has" in warnings_of(run, "tuned")


def test_no_trial_wins_by_shrinking_the_target(tmp_path):
    nodes = {
        "shrink": (
            "math_formula",
            "read",
            {"formula": "price", "column": "price", "replace": True},
        ),
        "svr": ("svr_learner", "shrink", {"target": "price", "features": FEATURES}),
        **tuning("svr", ranges={"shrink.formula": ["price", "price / 1000"]}),
    }
    assert "different true values" in study(tmp_path, nodes, read=ROWS).run()["tuned"].error


def test_two_tuners_cannot_vary_one_setting(tmp_path):
    outer = ("tuner", {"model": "tuned"}, {"ranges": {"svm.kernel": ["linear", "rbf"]}})
    with pytest.raises(WorkflowError, match=r"'tuned' chooses 'svm\.kernel' already"):
        study(tmp_path, CHAIN | tuning(ranges=GRID) | {"outer": outer}, read=ROWS).run()


def test_rows_that_cannot_be_scored_are_named_by_their_ids(tmp_path):
    nodes = CHAIN | {
        "split": ("partitioner", "read", {"sampling": "first", "rows": 20}),
        "scale": ("normalizer", "split.test"),
    }
    rows = ROWS.assign(y=ROWS["y"].mask(ROWS.index == 33))
    run = ran(tmp_path, nodes | tuning(ranges={"svm.overlap_penalty": [1]}), read=rows)
    assert "could not be scored, for lack of 'y' (row 33)" in warnings_of(run, "tuned")
