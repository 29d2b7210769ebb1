import numpy as np
import pytest
from sklearn.svm import SVR, NuSVR, OneClassSVM

from kernelflow import NodeError
from tests.support import data, run_node

FLOWERS = data("iris").iloc[:, :4]
X, Y = FLOWERS.iloc[:, :3], FLOWERS["petal_width"]


@pytest.mark.parametrize(
    ("settings", "oracle"),
    [({"epsilon": 0.2, "overlap_penalty": 3}, SVR(epsilon=0.2, C=3)), ({"nu": 0.3}, NuSVR(nu=0.3))],
)
def test_the_svr_learner_agrees_with_scikit_learn(settings, oracle):
    learnt = run_node("svr_learner", settings | {"tolerance": 1e-6}, table=FLOWERS)
    found = run_node("predictor", model=learnt.model, table=X).table["Prediction (petal_width)"]
    expected = oracle.set_params(tol=1e-6).fit(X, Y).predict(X)
    np.testing.assert_allclose(found, expected, atol=1e-3)
    vectors = learnt.support_vectors
    distances = np.abs(Y - expected)[vectors["Row ID"]]
    np.testing.assert_allclose(vectors["Margin"], distances, atol=1e-3)
    np.testing.assert_allclose(vectors["Slack"], distances - distances.min(), atol=1e-3)
    assert learnt.model.epsilon == pytest.approx(distances.min(), abs=1e-3)


def test_a_tube_that_holds_every_row_gets_a_warning():
    learnt = run_node("svr_learner", {"epsilon": 10}, table=FLOWERS)
    assert "predicts a constant" in learnt.warnings
    assert run_node("predictor", model=learnt.model, table=X).table.iloc[:, -1].nunique() == 1


def test_a_regressor_has_no_probabilities():
    model = run_node("svr_learner", table=FLOWERS).model
    with pytest.raises(NodeError, match="has no probabilities"):
        run_node("predictor", {"probabilities": True}, model=model, table=X)


def test_the_one_class_svm_agrees_with_scikit_learn():
    model = run_node("one_class_svm", {"nu": 0.1, "tolerance": 1e-6}, table=FLOWERS[:50]).model
    found = run_node("predictor", {"decision_values": True}, model=model, table=FLOWERS).table
    expected = OneClassSVM(nu=0.1, tol=1e-6).fit(FLOWERS[:50]).decision_function(FLOWERS)
    np.testing.assert_allclose(found["Decision (novelty=inlier)"], expected, atol=1e-3)
    assert set(found["Prediction (novelty)"][50:]) == {"outlier"}
    assert (found["Prediction (novelty)"][:50] == "inlier").sum() >= 42


def test_the_default_target_is_no_encoded_category():
    encoded = run_node("one_to_many", table=data("iris")).outputs["table"]
    assert run_node("svr_learner", table=encoded).model.spec.target.name == "petal_width"


def test_normalized_weights_get_a_warning():
    normalized = run_node("normalizer", {"exclude": "petal_width"}, table=FLOWERS).outputs["table"]
    learnt = run_node("svr_learner", {"weight_column": "sepal_width"}, table=normalized)
    assert "weights in 'sepal_width' went through a normalizer" in learnt.warnings


def test_a_kriging_deviation_is_denormalized_with_its_prediction():
    fitted = run_node("normalizer", {"method": "z_score"}, table=FLOWERS)
    rows = fitted.outputs["table"]
    model = run_node("kernel_ridge_regression", {"deviation": True}, table=rows).model
    predicted = run_node("predictor", model=model, table=rows)
    restored = run_node("denormalizer", model=fitted.model, table=predicted.outputs["table"]).table
    name = "Deviation (petal_width)"
    np.testing.assert_allclose(restored[name], predicted.table[name] * Y.std())
