"""The kernel methods against scikit-learn, or against their definitions."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.decomposition import KernelPCA
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression, PoissonRegressor
from sklearn.metrics.pairwise import rbf_kernel, sigmoid_kernel
from sklearn.multiclass import OneVsRestClassifier
from sklearn.neighbors import KNeighborsClassifier

from kernelflow import NodeError
from kernelflow.errors import Cancelled
from kernelflow.extend import Context, Table
from kernelflow.registry import node_class
from tests.nodes.learning import WHOLE_GRAM
from tests.support import CROSS_VALIDATION, WORKFLOWS, data, run_node, run_yaml

RBF = {"type": "rbf", "gamma": 0.2}


def generated(shape, rows=90, **settings):
    return run_node("data_generator", {"shape": shape, "rows": rows, **settings}).table


BLOBS = generated("blobs", classes=3, noise=0.6)
TRAIN, TEST = BLOBS[:60], BLOBS[60:]
X, NEW = (part[["x1", "x2"]] for part in (TRAIN, TEST))
COUNTED = X.assign(n=np.random.default_rng(0).poisson(np.exp(1 + X["x1"])))


def predicted(learner, settings, train, test=NEW, **asked):
    model = run_node(learner, settings, table=train).model
    return run_node("predictor", asked, model=model, table=test).table.iloc[:, test.shape[1] :]


def textbook_perceptron(x, y, epochs):
    w, b, alphas, mistakes = np.zeros(2), 0, np.zeros(len(x)), []
    while len(mistakes) < epochs and 0 not in mistakes:
        before = alphas.sum()
        for row in range(len(x)):
            if y[row] * (w @ x[row] + b) <= 0:
                w, b = w + y[row] * x[row], b + y[row] * (x**2).sum(1).max()
                alphas[row] += 1
        mistakes.append(alphas.sum() - before)
    return w, b, alphas, mistakes


@pytest.mark.parametrize("form", ["primal", "dual"])
@pytest.mark.parametrize(("shape", "converges"), [("blobs", True), ("xor", False)])
def test_both_perceptrons_make_the_textbook_s_mistakes(form, shape, converges):
    table = generated(shape, 150, noise=0.35)
    x, y = table[["x1", "x2"]].to_numpy(), np.where(table["y"] == "1", 1, -1)
    w, b, alphas, mistakes = textbook_perceptron(x, y, 20)
    learnt = run_node("perceptron_learner", {"form": form, "max_epochs": 20}, table=table)
    assert list(learnt.alphas["Alpha"]) == list(alphas)
    assert list(learnt.epochs["Mistakes"]) == mistakes
    assert learnt.metrics["converged"] == converges == ("limit of 20" not in learnt.warnings)
    found = run_node("predictor", {"decision_values": True}, model=learnt.model, table=table).table
    np.testing.assert_allclose(found["Decision (y=1)"], x @ w + b, atol=1e-9)


def test_a_kernel_lets_the_perceptron_learn_xor():
    table = generated("xor")
    found = predicted("perceptron_learner", {"kernel": "polynomial"}, table, table)
    assert found["Prediction (y)"].equals(table["y"])
    with pytest.raises(NodeError, match="only with the linear kernel"):
        run_node("perceptron_learner", {"kernel": "rbf", "form": "primal"}, table=table)


@pytest.mark.parametrize("classes", [["0", "1"], ["0", "1", "2"]])
@pytest.mark.parametrize("kernel", ["linear", RBF])
def test_logistic_regression_agrees_with_scikit_learn(kernel, classes):
    train = TRAIN[TRAIN["y"].isin(classes)]
    x, new = train[["x1", "x2"]].to_numpy(), NEW.to_numpy()
    if kernel == RBF:  # Features whose inner products with the training rows' are the kernel.
        values, vectors = np.linalg.eigh(rbf_kernel(x, gamma=0.2))
        basis = vectors[:, values > 1e-11] / np.sqrt(values[values > 1e-11])
        x, new = (rbf_kernel(rows, x, gamma=0.2) @ basis for rows in (x, new))
    # Features √10 times as large make the penalty 0.1, whose setting scikit-learn has renamed.
    x, new = x * 10**0.5, new * 10**0.5
    oracle = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky", tol=1e-10))
    settings = {"kernel": kernel, "regularization": 0.1}
    found = predicted("kernel_logistic_regression", settings, train, probabilities=True)
    expected = oracle.fit(x, train["y"]).predict_proba(new)
    np.testing.assert_allclose(found.iloc[:, :-1], expected, atol=1e-6)


def test_poisson_regression_agrees_with_scikit_learn():
    settings = {"kernel": "linear", "family": "poisson", "regularization": 3}
    oracle = PoissonRegressor(alpha=3 / len(X), solver="newton-cholesky", tol=1e-10)
    found = predicted("kernel_logistic_regression", settings, COUNTED)["Prediction (n)"]
    np.testing.assert_allclose(found, oracle.fit(X, COUNTED["n"]).predict(NEW), rtol=1e-7)
    with pytest.raises(NodeError, match="'x2' is negative in rows"):
        run_node("kernel_logistic_regression", settings, table=X)


def test_ridge_regression_agrees_with_scikit_learn():
    y, settings = COUNTED["n"], {"kernel": RBF, "regularization": 0.3}
    oracle = KernelRidge(alpha=0.3, kernel="rbf", gamma=0.2)
    found = predicted("kernel_ridge_regression", settings, COUNTED)["Prediction (n)"]
    np.testing.assert_allclose(found, oracle.fit(X, y).predict(NEW))
    found = predicted("kernel_ridge_regression", settings | {"center_target": True}, COUNTED)
    expected = oracle.fit(X, y - y.mean()).predict(NEW) + y.mean()
    np.testing.assert_allclose(found["Prediction (n)"], expected)


def test_the_deviation_is_the_gaussian_process_s():
    settings = {
        "kernel": {"type": "matern", "variance": 4},
        "regularization": 0.3,
        "deviation": True,
    }
    process = GaussianProcessRegressor(4 * Matern(1, nu=1.5), alpha=0.3, optimizer=None)
    mean, deviation = process.fit(X, COUNTED["n"]).predict(NEW, return_std=True)
    found = predicted("kernel_ridge_regression", settings, COUNTED)
    np.testing.assert_allclose(found[["Prediction (n)", "Deviation (n)"]].T, [mean, deviation])
    for kernel, words in (("hypertangent", "no covariance"), ("precomputed", "to itself")):
        with pytest.raises(NodeError, match=words):
            run_node("kernel_ridge_regression", settings | {"kernel": kernel}, table=COUNTED)


@pytest.mark.parametrize("kernel", ["linear", "matern", {"type": "rbf", "sigma": 0.001}])
def test_nearest_neighbours_agree_with_scikit_learn(kernel):
    oracle = KNeighborsClassifier(4).fit(X, TRAIN["y"])
    settings = {"kernel": kernel, "neighbours": 4}
    found = predicted("kernel_nearest_neighbours", settings, TRAIN, probabilities=True)
    np.testing.assert_allclose(found.iloc[:, :3], oracle.predict_proba(NEW))
    assert list(found["Prediction (y)"]) == list(oracle.predict(NEW))


def test_kernel_pca_agrees_with_scikit_learn():
    oracle = KernelPCA(4, kernel="rbf", gamma=0.2).fit(X)
    learnt = run_node("kernel_pca", {"kernel": RBF, "components": 4}, table=TRAIN)
    np.testing.assert_allclose(learnt.eigenvalues["Eigenvalue"], oracle.eigenvalues_)
    np.testing.assert_allclose(learnt.components.iloc[:, 3:], oracle.transform(X), atol=1e-9)
    found = run_node("predictor", model=learnt.model, table=NEW).table
    assert list(found) == ["x1", "x2", "PC1", "PC2", "PC3", "PC4"]
    np.testing.assert_allclose(found.iloc[:, 2:], oracle.transform(NEW), atol=1e-9)
    assert not learnt.warnings


def test_uncentred_components_rebuild_the_gram_matrix():
    settings = {"kernel": "polynomial", "components": 6, "center": False}
    scores = predicted("kernel_pca", settings, X, X).to_numpy()
    np.testing.assert_allclose(
        scores @ scores.T, (X.to_numpy() @ X.to_numpy().T + 1) ** 2, atol=1e-9
    )
    with pytest.raises(NodeError, match="positive eigenvalue, and the Gram matrix has only 6"):
        run_node("kernel_pca", settings | {"components": 7}, table=X)


def test_k_medoids_finds_the_best_of_all_choices():
    x = X[:24]
    distances = np.sqrt(2 - 2 * np.exp(-0.2 * cdist(x, x, "sqeuclidean")))
    costs = {rows: distances[[*rows]].min(0).sum() for rows in itertools.combinations(range(24), 3)}
    learnt = run_node("kernel_k_medoids", {"kernel": RBF}, table=x)
    assert tuple(learnt.medoids.index) == min(costs, key=costs.get)
    assert learnt.metrics["total_distance"] == pytest.approx(min(costs.values()))
    assert list(learnt.medoids["Size"]) == list(learnt.clusters.groupby("Cluster").size())
    found = run_node("predictor", model=learnt.model, table=x).table
    assert found["Prediction (Cluster)"].equals(learnt.clusters["Cluster"])
    with pytest.raises(NodeError, match="only 2 of the rows apart"):
        run_node("kernel_k_medoids", table=pd.DataFrame({"x": [0.1, 0.1, 0.7, 0.7]}))


def test_the_gram_matrix_and_its_two_warnings():
    good = run_node("gram_matrix", {"kernel": RBF}, table=TRAIN)
    np.testing.assert_allclose(good.table, rbf_kernel(X, gamma=0.2))
    assert good.metrics["positive_semidefinite"]
    assert not good.warnings
    bad = run_node("gram_matrix", {"kernel": "hypertangent"}, table=X)
    expected = np.linalg.eigvalsh(sigmoid_kernel(X, gamma=0.1, coef0=0.5))[::-1]
    np.testing.assert_allclose(bad.eigenvalues["Eigenvalue"], expected, atol=1e-12)
    assert bad.metrics == {
        "min_eigenvalue": pytest.approx(expected[-1]),
        "positive_semidefinite": False,
    }
    assert "no Mercer kernel" in bad.warnings
    narrow = run_node("gram_matrix", {"kernel": {"type": "rbf", "sigma": 0.1}}, table=data("iris"))
    assert "nearly diagonal" in narrow.warnings


def test_an_indefinite_precomputed_matrix_is_no_distance():
    table = run_node("gram_matrix", {"kernel": "hypertangent"}, table=X).table
    with pytest.raises(NodeError, match="is no distance"):
        run_node("kernel_k_medoids", {"kernel": "precomputed"}, table=table)


@pytest.mark.parametrize(("power", "bias", "gamma", "count"), [(2, 0, 1, 10), (3, 2, 0.5, 35)])
def test_the_explicit_map_has_the_kernel_as_its_inner_product(power, bias, gamma, count):
    iris = data("iris")[::10]
    found = run_node(
        "polynomial_features", {"power": power, "bias": bias, "gamma": gamma}, table=iris
    )
    x, mapped = (table.drop(columns="species").to_numpy() for table in (iris, found.table))
    assert mapped.shape[1] == found.metrics["features"] == count
    np.testing.assert_allclose(mapped @ mapped.T, (gamma * x @ x.T + bias) ** power)


def test_the_explicit_map_s_names():
    found = run_node("polynomial_features", {"bias": 0}, table=TRAIN).table
    assert list(found) == ["x1^2", "x2^2", "x1*x2", "y"]


def test_the_sine_example_has_the_lecture_s_bayes_accuracy_and_hides_its_truth():
    made = run_node("data_generator", {"shape": "sine", "rows": 200_000})
    right = (made.table["true_probability"] > 0.5) == (made.table["y"] == "1")
    assert right.mean() == pytest.approx(0.774, abs=0.003)
    few = made.outputs["table"].take(np.arange(30))
    for learner in ("svm_learner", "kernel_pca"):
        assert run_node(learner, table=few).model.spec.features == ("x1", "x2")


@pytest.mark.parametrize("shape", ["blobs", "moons", "circles", "xor"])
def test_only_blobs_are_split_by_a_line(shape):
    table = generated(shape, 200, noise=0.05)
    x, y = table[["x1", "x2"]], table["y"]
    assert list(y.value_counts()) == [100, 100]
    assert KNeighborsClassifier().fit(x, y).score(x, y) == 1
    assert (LogisticRegression().fit(10 * x, y).score(10 * x, y) == 1) == (shape == "blobs")


@pytest.mark.parametrize("learner", [*WHOLE_GRAM, "perceptron_learner"])
def test_a_method_can_be_cancelled(learner):
    def cancel(fraction):
        if fraction < 1:
            raise Cancelled

    with pytest.raises(Cancelled):
        node_class(learner)().execute(Context(on_progress=cancel), table=Table(TRAIN))


@pytest.mark.parametrize(
    "learner", ["perceptron_learner", "kernel_logistic_regression", "kernel_nearest_neighbours"]
)
def test_a_classifier_works_inside_a_loop(tmp_path, learner):
    text = CROSS_VALIDATION.replace("svm_learner", learner)
    overrides = {"read.path": str(WORKFLOWS / "data/iris.csv"), "learn.kernel": "rbf"}
    assert run_yaml(tmp_path, text, overrides)["pool"].metrics["accuracy"] > 0.85


def test_components_and_clusters_are_refitted_inside_a_loop(tmp_path):
    text = """\
    nodes:
      make: {type: data_generator, settings: {shape: circles, noise: 0.05, rows: 90}}
      folds: {type: x_partitioner, inputs: {table: make}, settings: {folds: 3}}
      pca: {type: kernel_pca, inputs: {table: folds.train}, settings: {components: 3}}
      project: {type: predictor, inputs: {model: pca, table: folds.test}}
      group: {type: kernel_k_medoids, inputs: {table: folds.train}}
      assign: {type: predictor, inputs: {model: group, table: project}}
      learn:
        type: svm_learner
        inputs: {table: pca.components}
        settings: {kernel: linear, features: [PC1, PC2, PC3]}
      predict: {type: predictor, inputs: {model: learn, table: assign}}
      pool: {type: x_aggregator, inputs: {table: predict}}
    """
    pool = run_yaml(tmp_path, text)["pool"]
    assert pool.metrics["accuracy"] > 0.95
    assert pool.outputs["table"].column("Prediction (Cluster)").nunique() == 3
    assert not pool.warnings
