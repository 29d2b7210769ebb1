"""The MLP Learner, against scikit-learn's own training."""

import numpy as np
import pytest
from sklearn.neural_network import MLPClassifier, MLPRegressor

from kernelflow.extend import Context, NodeError, Table
from kernelflow.registry import node_class
from tests.support import data, run_node

IRIS = data("iris")
X = IRIS.drop(columns="species")
# With all rows in one batch, their order does not count.
ALIKE = {"alpha": 0.01, "learning_rate_init": 0.01, "random_state": 42, "batch_size": "auto"}
pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def predicted(rows, **settings):
    learnt = run_node("mlp_learner", {"neurons": 6, "max_epochs": 15} | settings, table=rows)
    options = {"probabilities": learnt.model.classifies}
    return learnt, run_node("predictor", options, model=learnt.model, table=rows).table


@pytest.mark.parametrize(
    ("rows", "activation"), [(IRIS, "relu"), (IRIS[50:], "tanh"), (IRIS, "logistic")]
)
def test_classes_and_probabilities_are_scikit_learns(rows, activation):
    learnt, found = predicted(rows, activation=activation, hidden_layers=2)
    x = rows[X.columns]
    theirs = MLPClassifier((6, 6), activation, max_iter=15, **ALIKE).fit(x, rows["species"])
    np.testing.assert_allclose(learnt.model.losses, theirs.loss_curve_)
    np.testing.assert_allclose(found.filter(like="P ("), theirs.predict_proba(x))
    assert list(found["Prediction (species)"]) == list(theirs.predict(x))
    assert "has not converged in 15 epochs" in learnt.warnings


def test_numbers_are_learnt_as_z_scores_and_predicted_in_their_units():
    x, y = X.iloc[:, :3], 1e6 + 1e4 * X.iloc[:, 3]
    _, found = predicted(x.assign(y=y))
    theirs = MLPRegressor(hidden_layer_sizes=(6,), max_iter=15, **ALIKE)
    theirs.fit(x, (y - y.mean()) / y.std(ddof=0))
    expected = theirs.predict(x) * y.std(ddof=0) + y.mean()
    np.testing.assert_allclose(found["Prediction (y)"], expected, rtol=1e-10)


def test_it_stops_when_scikit_learn_does():
    learnt, _ = predicted(IRIS[:100], max_epochs=500, learning_rate=0.1)
    theirs = MLPClassifier((6,), max_iter=500, **ALIKE | {"learning_rate_init": 0.1})
    assert learnt.metrics["epochs"] == theirs.fit(X[:100], IRIS["species"][:100]).n_iter_ < 500
    assert learnt.metrics["converged"]
    assert not learnt.warnings


def test_rows_that_are_sorted_by_class_are_shuffled_into_batches():
    _, found = predicted(IRIS, batch_size=16, neurons=20, max_epochs=30)
    assert (found["Prediction (species)"] == IRIS["species"]).mean() > 0.9


@pytest.mark.parametrize("classes", [[True, False], [10, 9], ["b", "a"]])
def test_classes_keep_their_type(classes):
    rows = X[:100].assign(y=np.repeat(classes, 50))
    _, found = predicted(rows, target="y", task="classes", learning_rate=0.1, max_epochs=30)
    assert list(found["Prediction (y)"]) == list(rows["y"])


def test_a_constant_target_is_predicted_exactly():
    assert set(predicted(X.assign(y=0.1), max_epochs=1)[1]["Prediction (y)"]) == {0.1}


def test_features_on_another_scale_get_a_warning():
    learnt, _ = predicted(IRIS.assign(grams=1000 * X.iloc[:, 0]), max_epochs=1)
    assert "'grams' are on a scale far from 1" in learnt.warnings


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"learning_rate": 1e200}, "grew beyond all bounds"),
        ({"neurons": 10_000, "hidden_layers": 2}, "Lower 'neurons'"),
    ],
)
def test_settings_that_cannot_work_are_explained(settings, message):
    with pytest.raises(NodeError, match=message):
        predicted(X, **settings)


def test_it_can_be_cancelled_in_training():
    def cancel(fraction):
        if fraction > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        node_class("mlp_learner")().execute(Context(1, cancel), Table(IRIS))
