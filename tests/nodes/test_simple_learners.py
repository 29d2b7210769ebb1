"""Naive Bayes, the baseline, and a linear SVM's weights."""

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose
from scipy.stats import norm
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.svm import SVC, SVR, OneClassSVM

from kernelflow.registry import node_class
from kernelflow.views.view import Scene, draw_view, plot_style
from tests.modelling.studies import frame_of, ran
from tests.support import data, run_node

IRIS, PENGUINS = data("iris"), data("penguins")
SMALL = pd.DataFrame(
    {
        "x": [1, 1, 1, 1, 2, 4, np.nan],
        "colour": ["red", "red", "blue", None, "red", None, None],
        "class": ["a"] * 4 + ["b"] * 3,
    }
)


def bayes(rows, **settings):
    return run_node("naive_bayes_learner", settings, table=rows)


def probabilities(learnt, rows):
    found = run_node("predictor", {"probabilities": True}, model=learnt.model, table=rows)
    return found.table.filter(like="P (").to_numpy()


def shares(products):
    return products / np.sum(products, axis=-1, keepdims=True)


def test_numbers_get_normal_curves_with_a_floor_and_gaps_are_passed_over():
    features = ["bill_length_mm", "bill_depth_mm", "body_mass_g"]
    x, groups = PENGUINS[features].to_numpy()[:, None], PENGUINS.groupby("species")[features]
    densities = np.fmax(norm.pdf(x, groups.mean(), groups.std()), 1e-4)
    learnt = bayes(PENGUINS, target="species", features=features)
    wanted = shares(densities.prod(axis=2) * groups.size().to_numpy())
    assert_allclose(probabilities(learnt, PENGUINS), wanted)
    assert_allclose(
        learnt.model.describe().tables["Numbers"].column("Mean"), groups.mean().unstack()
    )


def test_texts_get_scikit_learns_shares():
    rows = PENGUINS.dropna()
    x = np.column_stack([pd.factorize(rows[name])[0] for name in ("species", "island")])
    learnt = bayes(rows, target="sex", features=["species", "island"])
    assert_allclose(
        probabilities(learnt, rows), CategoricalNB(alpha=0).fit(x, rows.sex).predict_proba(x)
    )


@pytest.mark.parametrize(
    ("ignore", "products"),
    [
        (False, [[2, 1], [1, 3e-4], [1, 2], [4, 3]]),
        (True, [[8 / 3, 3], [4 / 3, 3e-4], [4, 3], [4, 3]]),
    ],
)
def test_missing_rare_and_unknown_texts(ignore, products):
    learnt = bayes(SMALL, features=["colour"], ignore_missing=ignore)
    rows = pd.DataFrame({"colour": ["red", "blue", None, "green"]})
    assert_allclose(probabilities(learnt, rows), shares(products))


@pytest.mark.parametrize(("threshold", "wanted"), [(0, [0.5, 2**0.5]), (1.5, [0.5, 0.5])])
def test_a_small_deviation_is_replaced(threshold, wanted):
    rows = SMALL.assign(x=SMALL.x + 0.1)
    model = bayes(rows, min_deviation=0.5, deviation_threshold=threshold).model
    assert_allclose(model.describe().tables["Numbers"].column("Deviation"), wanted)


def test_a_class_without_a_number_gets_the_default_probability():
    learnt = bayes(SMALL.assign(x=SMALL.x.mask(SMALL["class"] == "a")), features=["x"])
    wanted = shares([[4e-4, 3 * norm.pdf(1, 3, 2**0.5)]])
    assert_allclose(probabilities(learnt, SMALL[:1]), wanted)


def test_features_that_count_for_nothing_are_named():
    learnt = bayes(SMALL.assign(x=SMALL.x * 1e5), max_categories=1)
    assert "more than 1 different values: 'colour'" in learnt.warnings
    assert "'x' spread so widely" in learnt.warnings
    assert_allclose(probabilities(learnt, SMALL), shares([[4, 3]] * 7))


def test_the_baseline_needs_no_feature():
    rows = PENGUINS[["species", "year"]]
    learnt = run_node("baseline_learner", {"weight_column": "year"}, table=rows)
    oracle = DummyClassifier().fit(rows, rows.species, rows.year)
    other = pd.DataFrame({"other": [np.nan, 1]})
    assert_allclose(probabilities(learnt, other), oracle.predict_proba(other))
    learnt = run_node("baseline_learner", table=PENGUINS[["body_mass_g"]])
    found = run_node("predictor", model=learnt.model, table=other).table
    assert_allclose(found.iloc[:, -1], PENGUINS.body_mass_g.mean())


def test_the_learners_compete_with_their_defaults(tmp_path):
    kinds = ("baseline", "naive_bayes", "logistic_regression")
    nodes = {kind: (f"{kind}_learner", "read", {"target": "species"}) for kind in kinds}
    nodes["compare"] = ("test_and_score", {"models": list(kinds)}, {"folds": 3})
    run = ran(tmp_path, nodes, read=PENGUINS)
    scores = run["compare"].metrics
    assert scores["baseline.accuracy"] < 0.5 < 0.95 < scores["naive_bayes.accuracy"]
    assert scores["logistic_regression.accuracy"] > 0.95
    assert frame_of(run, "compare", "predictions")["Prediction (species) [baseline]"].notna().all()


@pytest.mark.parametrize(
    ("learner", "own", "oracle"),
    [
        ("svm_learner", {"target": "species"}, SVC),
        ("svr_learner", {"target": "petal_width"}, SVR),
        ("one_class_svm", {}, OneClassSVM),
    ],
)
def test_a_linear_svms_weights_are_scikit_learns(learner, own, oracle):
    rows = IRIS[50:]
    x = rows.iloc[:, :3]
    settings = own | {"features": list(x), "kernel": "linear", "tolerance": 1e-7}
    found = run_node(learner, settings, table=rows).weights
    fitted = oracle(kernel="linear", tol=1e-7).fit(x, rows[own.get("target", "species")])
    assert list(found["feature"]) == list(x)
    assert_allclose(found["weight"], fitted.coef_[0], rtol=2e-3)


def test_weights_are_the_slopes_of_a_polynomial_of_power_1_and_other_kernels_have_none():
    kernel = {"type": "polynomial", "power": 1, "gamma": 3}
    learnt = run_node("svm_learner", {"kernel": kernel, "multiclass": "one_vs_rest"}, table=IRIS)
    corners = pd.DataFrame(np.eye(5, 4, -1), columns=IRIS.columns[:4])
    found = run_node("predictor", {"decision_values": True}, model=learnt.model, table=corners)
    values = found.table.filter(like="Decision").to_numpy()
    assert_allclose(learnt.weights["weight"], (values[1:] - values[0]).T.ravel())
    assert run_node("svm_learner", table=IRIS).weights.empty


WIDE = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 30))).add_prefix("a long name " * 5)


@pytest.mark.parametrize(
    ("learner", "classes", "note"),
    [
        ("logistic_regression_learner", 2, "of 30."),
        ("logistic_regression_learner", 9, "7 of 8 classes."),
        ("naive_bayes_learner", 9, "7 of 9 classes."),
    ],
)
def test_a_small_picture_with_long_names_says_what_it_leaves_out(learner, classes, note):
    rows = WIDE.assign(kind=[f"a rather long class, number {n % classes}" for n in range(90)])
    learnt, (view,) = run_node(learner, table=rows), node_class(learner).views.values()
    with plot_style():
        figure = Figure((4.5, 3.5), layout="constrained")
        draw_view(view, figure, Scene(None, {}, learnt.outputs, learnt.metrics))
        figure.draw_without_rendering()
        (shown,) = figure.axes[0].texts
        assert note in shown.get_text().replace("\n", " ")
        for part in (shown, *figure.texts, *figure.legends):
            assert all(figure.bbox.contains(*one) for one in part.get_window_extent().corners())
