"""Test & Score, against scikit-learn and against the same loop wired by hand."""

import numpy as np
import pytest
from scipy import stats
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.kernel_ridge import KernelRidge
from sklearn.metrics import cohen_kappa_score, make_scorer
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder
from sklearn.svm import SVC

from tests.modelling.studies import PENGUINS, PREPARATION, blobs, frame_of, ran, study, warnings_of

ROWS = blobs()
X = ROWS[["x", "z"]]
RBF = {"type": "rbf", "gamma": 2}
CLASSES = {"target": "y", "features": ["x", "z"], "kernel": RBF}
TWO_MODELS = {
    "scale": ("normalizer", "read"),
    "svm": ("svm_learner", "scale", CLASSES | {"tolerance": 1e-8}),
    "knn": ("kernel_nearest_neighbours", "scale", CLASSES | {"neighbours": 3}),
}
PEERS = {"svm": SVC(gamma=2, tol=1e-8), "knn": KNeighborsClassifier(3)}
SCORERS = {
    "accuracy": "accuracy",
    "balanced_accuracy": "balanced_accuracy",
    "f1": "f1",
    "macro_f1": "f1_macro",
    "cohens_kappa": make_scorer(cohen_kappa_score),
    "auc": "roc_auc",
    "average_precision": "average_precision",
}


def comparing(*models, **settings):
    return {"compare": ("test_and_score", {"models": list(models)}, {"folds": 4} | settings)}


def folds_of(run):
    return PredefinedSplit(frame_of(run, "compare", "predictions")["Fold"])


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    nodes = TWO_MODELS | comparing("knn", "svm") | {"score": ("scorer", "compare.predictions")}
    run = ran(tmp_path_factory.mktemp("compared"), nodes, read=ROWS)
    options = {"cv": folds_of(run), "scoring": SCORERS}
    pipelines = {name: make_pipeline(MinMaxScaler(), peer) for name, peer in PEERS.items()}
    return run, {
        name: cross_validate(one, X, ROWS["y"] == "yes", **options)
        for name, one in pipelines.items()
    }


@pytest.mark.parametrize("metric", SCORERS)
def test_each_score_and_its_spread_are_scikit_learns(compared, metric):
    run, peers = compared
    scores = frame_of(run, "compare", "scores").set_index("Model")
    for name, peer in peers.items():
        by_fold = peer[f"test_{metric}"]
        for suffix, expected in (("", by_fold.mean()), ("_sd", by_fold.std(ddof=1))):
            assert run["compare"].metrics[f"{name}.{metric}{suffix}"] == pytest.approx(expected)
            assert scores.loc[name, metric + suffix] == pytest.approx(expected)


def test_the_best_comes_first_is_passed_on_and_is_what_a_scorer_takes(compared):
    run, peers = compared
    best = max(peers, key=lambda name: peers[name]["test_accuracy"].mean())
    assert run["compare"].metrics["best"] == frame_of(run, "compare", "scores")["Model"][0] == best
    assert run["compare"].outputs["model"].names == ("scale", best)
    expected = cross_val_predict(
        make_pipeline(MinMaxScaler(), PEERS[best]), X, ROWS["y"], cv=folds_of(run)
    )
    predictions = frame_of(run, "compare", "predictions")
    assert predictions[list(ROWS)].equals(ROWS)
    assert predictions[f"Prediction (y) [{best}]"].tolist() == expected.tolist()
    assert run["score"].metrics["correct"] == (expected == ROWS["y"]).sum()
    assert not any(result.warnings for result in run.values())


def test_the_best_two_are_compared_by_the_corrected_resampled_t_test(compared):
    run, peers = compared
    plain = stats.ttest_rel(peers["svm"]["test_accuracy"], peers["knn"]["test_accuracy"]).statistic
    corrected = abs(plain) * np.sqrt((1 / 4) / (1 / 4 + 1 / 3))
    assert run["compare"].metrics["p_value"] == pytest.approx(2 * stats.t.sf(corrected, 3))
    assert "cannot be told apart" in run["compare"].metrics["verdict"]


def test_a_clearly_better_model_is_called_so(tmp_path):
    nodes = {
        name: ("svm_learner", "read", {"target": "y", "features": [name]})
        for name in ("noise", "x")
    }
    rows = blobs(apart=8).assign(noise=np.random.default_rng(5).normal(size=90))
    run = ran(tmp_path, nodes | comparing("noise", "x"), read=rows)
    assert run["compare"].metrics["verdict"].startswith("'x' is better than 'noise'")


@pytest.mark.parametrize("sampling", ["random", "stratified", "linear"])
def test_it_gives_the_folds_and_figures_of_the_loop_wired_by_hand(tmp_path, sampling):
    dealing = {"folds": 3, "sampling": sampling, "seed": 7}
    dealing |= {"column": "species"} if sampling == "stratified" else {}
    inside, test = {"folds": ("x_partitioner", "read", dealing)}, "folds.test"
    for name, (kind, source, *settings) in PREPARATION.items():
        inside[f"{name}_2"] = (
            kind,
            "folds.train" if source == "read" else f"{source}_2",
            *settings,
        )
        inside[f"{name}_3"] = ("apply", {"model": f"{name}_2.model", "table": test})
        test = f"{name}_3"
    svm = {"target": "species", "overlap_penalty": 0.2}
    nodes = (
        PREPARATION
        | inside
        | comparing("svm", **dealing)
        | {
            "svm": ("svm_learner", "scale", svm),
            "svm_2": ("svm_learner", "scale_2", svm),
            "predict": ("predictor", {"model": "svm_2", "table": test}, {"decision_values": True}),
            "pool": ("x_aggregator", "predict", {"add_fold_id": True}),
        }
    )
    run = ran(tmp_path, nodes, read=PENGUINS.sample(frac=1, random_state=0))
    ours, by_hand = frame_of(run, "compare", "predictions"), frame_of(run, "pool").sort_index()
    assert (ours["Fold"] - 1).tolist() == by_hand["fold #"].tolist()
    for name in ("Prediction (species)", "Decision (species=Gentoo)"):
        assert ours[f"{name} [svm]"].tolist() == by_hand[name].tolist()
    for name in ("accuracy", "accuracy_sd"):
        assert run["compare"].metrics[f"svm.{name}"] == run["pool"].metrics[name]


def test_filling_encoding_and_scaling_are_scikit_learns_pipeline(tmp_path):
    svm = {"target": "species", "kernel": RBF, "overlap_penalty": 0.3, "tolerance": 1e-8}
    # Where the commonest value is tied, KNIME's choice is not scikit-learn's.
    rows = PENGUINS.assign(sex=PENGUINS["sex"].mask(PENGUINS.index % 4 == 0, "male"))
    run = ran(
        tmp_path, PREPARATION | {"svm": ("svm_learner", "scale", svm)} | comparing("svm"), read=rows
    )
    texts = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder())
    columns = make_column_transformer(
        (texts, ["island", "sex"]), remainder=SimpleImputer(strategy="median")
    )
    peer = make_pipeline(columns, MinMaxScaler(), SVC(gamma=2, C=0.3, tol=1e-8))
    x = rows.drop(columns="species").astype({"island": object, "sex": object})
    expected = cross_val_predict(peer, x, rows["species"], cv=folds_of(run))
    found = frame_of(run, "compare", "predictions")["Prediction (species) [svm]"]
    assert found.tolist() == expected.tolist()
    assert (found != rows["species"]).any()


RIDGE = {
    "scale": ("normalizer", "read"),
    "ridge": (
        "kernel_ridge_regression",
        "scale",
        CLASSES | {"target": "price", "regularization": 0.1},
    ),
}
RIDGE_PEER = TransformedTargetRegressor(
    make_pipeline(MinMaxScaler(), KernelRidge(alpha=0.1, kernel="rbf", gamma=2)),
    transformer=MinMaxScaler(),
)


def test_numbers_are_scored_in_their_own_units(tmp_path):
    run = ran(tmp_path, RIDGE | comparing("ridge"), read=ROWS)
    scoring = {"rmse": "neg_root_mean_squared_error", "mae": "neg_mean_absolute_error", "r2": "r2"}
    peer = cross_validate(RIDGE_PEER, X, ROWS["price"], cv=folds_of(run), scoring=scoring)
    for name in scoring:
        assert run["compare"].metrics[f"ridge.{name}"] == pytest.approx(
            abs(peer[f"test_{name}"].mean())
        )
    assert run["compare"].metrics["metric"] == "rmse"


def test_leave_one_out_pools_what_a_single_row_does_not_have(tmp_path):
    rows = ROWS[:12]
    by_hand = {
        "folds": ("x_partitioner", "read", {"sampling": "leave_one_out"}),
        "scale_2": ("normalizer", "folds.train"),
        "ridge_2": (RIDGE["ridge"][0], "scale_2", RIDGE["ridge"][2]),
        "whole": ("pipeline", {"model": "ridge_2"}),
        "predict": ("predictor", {"model": "whole", "table": "folds.test"}),
        "pool": ("x_aggregator", "predict"),
    }
    run = ran(tmp_path, RIDGE | by_hand | comparing("ridge", sampling="leave_one_out"), read=rows)
    errors = cross_val_predict(RIDGE_PEER, X[:12], rows["price"], cv=LeaveOneOut()) - rows["price"]
    figures = run["compare"].metrics
    assert figures["ridge.rmse"] == pytest.approx(np.sqrt((errors**2).mean()))
    assert run["pool"].metrics["rmse"] == pytest.approx(figures["ridge.rmse"])
    assert figures["ridge.mae"] == pytest.approx(errors.abs().mean())
    assert figures["ridge.r2"] == pytest.approx(1 - (errors**2).mean() / rows["price"].var(ddof=0))
    assert np.isnan(figures["ridge.rmse_sd"])


def test_a_class_that_a_fold_never_met_has_probability_0(tmp_path):
    rows = ROWS[:40].assign(y=ROWS["y"][:40].mask(ROWS.index[:40] == 0, "rare"))
    learner = ("svm_learner", "read", {"features": ["x"], "probabilities": True})
    nodes = comparing("svm", folds=5) | {
        "svm": learner,
        "folds": ("x_partitioner", "read", {"folds": 5}),
        "svm_2": (learner[0], "folds.train", learner[2]),
        "predict": (
            "predictor",
            {"model": "svm_2", "table": "folds.test"},
            {"probabilities": True},
        ),
        "pool": ("x_aggregator", "predict"),
    }
    run = ran(tmp_path, nodes, read=rows)
    for name, port in (("compare", "predictions"), ("pool", "table")):
        probabilities = frame_of(run, name, port).filter(like="P (")
        assert probabilities.to_numpy().sum(axis=1) == pytest.approx(1)
        assert probabilities.filter(like="rare").loc[0].item() == 0
        assert "No training row was of class 'rare' in 1 fold" in warnings_of(run, name)


def test_only_rows_that_pass_every_filter_are_scored_and_none_is_resampled(tmp_path):
    nodes = comparing("some", "all") | {
        "small": ("row_filter", "read", {"column": "x", "operator": "less_than", "value": 1.5}),
        "equal": ("equal_size_sampling", "small"),
        "some": ("svm_learner", "equal", {"features": ["x"]}),
        "all": ("svm_learner", "read", {"features": ["x"]}),
    }
    run = ran(tmp_path, nodes, read=ROWS)
    assert frame_of(run, "compare", "predictions")[list(ROWS)].equals(ROWS[ROWS["x"] < 1.5])
    assert "The models' filters differ" in warnings_of(run, "compare")


def test_a_fold_without_any_row_that_passes_is_passed_over(tmp_path):
    nodes = comparing("svm", sampling="linear") | {
        "late": ("row_filter", "read", {"column": "day", "operator": "greater_than", "value": 30}),
        "scale": ("normalizer", "late"),
        "svm": ("svm_learner", "scale", {"features": ["x"], "probabilities": True}),
    }
    run = ran(tmp_path, nodes, read=ROWS.assign(day=range(90)))
    found = frame_of(run, "compare", "predictions")
    by_fold = (found["y"] == found["Prediction (y) [svm]"]).groupby(found["Fold"]).mean()
    assert by_fold.index.tolist() == [2, 3, 4]
    assert run["compare"].metrics["best_score"] == pytest.approx(by_fold.mean())


def test_a_row_without_a_prediction_is_an_error_and_one_without_a_class_is_not_scored(tmp_path):
    rows = blobs(40, apart=30)
    rows.loc[0, "x"], rows.loc[1, "y"] = np.nan, None
    nodes = {"svm": ("svm_learner", "read", {"features": ["x"]})} | comparing(
        "svm", sampling="linear"
    )
    run = ran(tmp_path, nodes, read=rows)
    assert run["compare"].metrics["svm.accuracy"] == pytest.approx((8 / 9 + 3) / 4)
    assert "got no prediction" in warnings_of(run, "compare")
    assert "1 row could not be scored" in warnings_of(run, "compare")


def test_a_failure_names_the_fold_the_model_and_the_node(tmp_path):
    nodes = {"svm": ("svm_learner", "read", {"features": ["x"]})} | comparing(
        "svm", folds=2, sampling="linear"
    )
    run = study(tmp_path, nodes, read=ROWS.sort_values("y")).run()
    assert "of 'svm': 'svm': The target 'y' has a single class" in run["compare"].error


@pytest.mark.parametrize(
    ("nodes", "words"),
    [
        (
            {"compare": ("test_and_score", {"models": ["svm"], "table": "scale"})},
            "Leakage: 'scale' saw 90 of the 90",
        ),
        (
            comparing("svm", sampling="stratified"),
            "keep the shares of 'city', the last text column",
        ),
        (
            {"scale": ("sorter", "read", {"columns": ["x"]})} | comparing("svm", sampling="linear"),
            "in their order before 'scale'",
        ),
    ],
)
def test_doubtful_folds_are_warned_of(tmp_path, nodes, words):
    run = ran(tmp_path, TWO_MODELS | nodes, read=ROWS.assign(city=["Oslo", "Rome"] * 45))
    assert words in warnings_of(run, "compare")


def test_scoring_the_best_model_on_its_own_rows_is_leakage_and_on_others_is_not(tmp_path):
    nodes = (
        TWO_MODELS
        | comparing("svm", folds=2)
        | {
            "split": ("partitioner", "read"),
            "scale": ("normalizer", "split.train"),
        }
    )
    for part in ("train", "test"):
        nodes[f"on_{part}"] = ("predictor", {"model": "compare.model", "table": f"split.{part}"})
        nodes[part] = ("scorer", f"on_{part}")
    run = ran(tmp_path, nodes, read=ROWS)
    assert "Leakage: 'compare' saw" in warnings_of(run, "train")
    assert not run["test"].warnings


def test_auc_is_of_the_rows_that_every_model_predicted(tmp_path):
    rows = ROWS.assign(easy=ROWS["x"].mask((ROWS["x"] - 0.75).abs() < 0.5))
    nodes = {
        name: ("svm_learner", "read", {"target": "y", "features": [name], "kernel": "linear"})
        for name in ("x", "easy")
    }
    run = ran(tmp_path, nodes | comparing("x", "easy", metric="auc"), read=rows)
    assert run["compare"].metrics["x.auc"] == pytest.approx(run["compare"].metrics["easy.auc"])
    assert "leave such a row out for all models" in warnings_of(run, "compare")
