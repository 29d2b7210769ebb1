"""Many classes, scores and probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.metrics import log_loss
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Hypertangent, Linear, Polynomial, Rbf
from kernelflow_ml.sparse import SparseRows
from kernelflow_ml.svm import Classifier, Machines, fit_classifier
from kernelflow_ml.svm.calibration import fit_sigmoid
from kernelflow_ml.svm.classifier import sides_of
from kernelflow_ml.svm.voting import couple
from tests.ml import reference
from tests.ml.reference import LARGE, SMALL

NEW = reference.wavy(1500, seed=9)[0]


@pytest.mark.parametrize("rows", [SMALL, LARGE])
@pytest.mark.parametrize("kernel", [Linear(), Rbf(0.3), Polynomial(2, 1, 0.3)])
def test_one_vs_one_agrees_with_libsvm(rows, kernel):
    x, codes = reference.classes(rows, 4)
    fit = fit_classifier(x, codes, kernel, tolerance=1e-5)
    theirs = SVC(tol=1e-6, break_ties=True, **reference.sklearn_settings(kernel)).fit(x, codes)
    found = fit.model.predict(NEW, scores=True)
    assert sides_of(4, "one_vs_one") == [(0, 1), (0, 2), (0, 3), (1, 2), (1, 3), (2, 3)]
    assert (fit.model.machines.vectors == x[fit.support]).all()
    assert (found.codes != theirs.predict(NEW)).sum() <= 1
    assert np.quantile(abs(found.scores - theirs.decision_function(NEW)), 0.999) < 1e-3


@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_one_vs_rest_agrees_with_libsvm(rows):
    x, codes = reference.classes(rows, 3)
    model = fit_classifier(x, codes, Rbf(0.3), multiclass="one_vs_rest").model
    theirs = OneVsRestClassifier(SVC(gamma=0.3, tol=1e-6)).fit(x, codes).decision_function(NEW)
    found = model.predict(NEW, scores=True, probabilities=True)
    logistic = expit(found.scores)
    assert sides_of(3, "one_vs_rest") == [(0, None), (1, None), (2, None)]
    assert found.scores == pytest.approx(theirs, abs=0.005)
    assert found.probabilities == pytest.approx(logistic / logistic.sum(axis=1, keepdims=True))


@pytest.mark.parametrize("multiclass", ["one_vs_one", "one_vs_rest"])
def test_two_classes_have_one_machine(multiclass):
    model = fit_classifier(*reference.classes(SMALL), Rbf(0.3), multiclass=multiclass).model
    found, decisions = model.predict(NEW, scores=True), model.machines.decide(NEW)
    assert (found.scores == np.hstack([-decisions, decisions])).all()
    assert found.probabilities is None


@pytest.mark.parametrize("kernel", [Rbf(0.3), Polynomial(5, 1, 0.1), Hypertangent(0.2, -0.5)])
def test_decisions_are_good_to_float64(kernel):
    fit = fit_classifier(*reference.classes(2000, noise=1), kernel)
    machines = fit.model.machines
    sums = reference.gram(kernel, NEW, machines.vectors) @ machines.coefficients.data
    assert machines.decide(NEW)[:, 0] == pytest.approx(sums + machines.biases, abs=1e-9)


@pytest.mark.parametrize(
    ("count", "multiclass"), [(2, "one_vs_one"), (4, "one_vs_one"), (4, "one_vs_rest")]
)
def test_float32_never_changes_a_class(count, multiclass):
    x, codes = reference.classes(2000, count, noise=1)
    model = fit_classifier(x, codes, Rbf(0.3), penalty=10, multiclass=multiclass).model

    def exact(rows):
        return model.predict(rows, scores=True).codes

    # Close in on the boundary, until its two sides are a billionth apart.
    inside, outside = NEW[exact(NEW) == 0][:50], NEW[exact(NEW) != 0][:50]
    for _ in range(32):
        middle = (inside + outside) / 2
        is_inside = exact(middle)[:, None] == 0
        inside, outside = np.where(is_inside, middle, inside), np.where(is_inside, outside, middle)
    rows = np.vstack([NEW, inside, outside, NEW[:5] * 1e30])
    assert (model.predict(rows).codes == exact(rows)).all()


@pytest.mark.parametrize(("count", "machines"), [(2, 1), (3, 3)])
def test_a_tie_goes_to_the_earlier_class(count, machines):
    nothing = SparseRows(np.zeros(machines + 1, int), np.zeros(0, int), np.zeros(0))
    undecided = Machines(Rbf(1), np.zeros((0, 4)), nothing, np.zeros(machines))
    for multiclass in ("one_vs_one", "one_vs_rest"):
        assert not Classifier(undecided, count, multiclass, None).predict(NEW).codes.any()


def test_no_rows_give_an_empty_prediction():
    model = fit_classifier(*reference.classes(LARGE, 3), Rbf(1), probabilities=True).model
    assert model.predict(NEW[:0], probabilities=True).probabilities.shape == (0, 3)
    assert replace(model, platt=None).predict(NEW[:0]).codes.shape == (0,)


@pytest.mark.parametrize("rows", [SMALL, 2000])
def test_a_kernel_that_overflows_on_new_rows_is_an_error(rows):
    model = fit_classifier(*reference.classes(rows, noise=1), Polynomial(5, 1, 0.1)).model
    with pytest.raises(FitError, match="infinite"):
        model.predict(NEW * 1e80)


@pytest.mark.parametrize("multiclass", ["one_vs_one", "one_vs_rest"])
@pytest.mark.parametrize("options", [{}, {"nu": 0.3}, {"penalty": np.inf}])
def test_the_predicted_class_is_the_most_probable(multiclass, options):
    x, codes = reference.table("iris", "species")
    some = np.random.default_rng(0).permutation(150)[:30]
    fit = fit_classifier(
        x[some], codes[some], Rbf(0.25), multiclass=multiclass, probabilities=True, **options
    )
    found = fit.model.predict(x, probabilities=True)
    assert fit.model.platt.shape == (3, 2)
    assert found.probabilities.sum(axis=1) == pytest.approx(1)
    assert (found.codes == found.probabilities.argmax(axis=1)).all()
    assert (found.codes == fit.model.predict(x).codes).all()
    assert (found.codes == codes).mean() > 0.85


@pytest.mark.parametrize("count", [2, 3])
def test_probabilities_are_as_good_as_scikit_learns(count):
    x, codes = reference.classes(3000, count)
    model = fit_classifier(x[:LARGE], codes[:LARGE], Rbf(0.3), penalty=10, probabilities=True).model
    peer = CalibratedClassifierCV(SVC(C=10, gamma=0.3), ensemble=False).fit(
        x[:LARGE], codes[:LARGE]
    )
    ours, theirs = (
        model.predict(x[LARGE:], probabilities=True).probabilities,
        peer.predict_proba(x[LARGE:]),
    )
    assert log_loss(codes[LARGE:], ours) < log_loss(codes[LARGE:], theirs) + 0.01
    if count == 2:
        assert ours == pytest.approx(theirs, abs=0.05)


def test_a_class_of_one_row_gets_probabilities():
    x, codes = reference.classes(20)
    x, codes = np.vstack([x, np.full(4, 9)]), np.append(codes, 2)
    model = fit_classifier(x, codes, Linear(), probabilities=True).model
    assert model.predict(x[-1:]).codes == [2]


def test_the_sigmoid_recovers_known_odds():
    random = np.random.default_rng(0)
    decisions = random.normal(size=50_000)
    positive = random.random(50_000) < 1 / (1 + np.exp(-2 * decisions + 0.5))
    found = fit_sigmoid(decisions, positive, np.ones(50_000), (positive.sum(), (~positive).sum()))
    assert (found.a, found.b) == pytest.approx((-2, 0.5), abs=0.05)


@pytest.mark.parametrize("spread", [0.1, 15])
def test_coupling_many_classes_finds_the_probabilities_behind_the_odds(spread):
    logs = np.random.default_rng(0).uniform(0, spread, (300, 2))
    first, second = np.triu_indices(300, 1)
    wanted = np.exp(logs) / np.exp(logs).sum(axis=0)
    assert couple(logs[first] - logs[second], 300) == pytest.approx(wanted, abs=1e-11)


@pytest.mark.parametrize("form", [np.asarray, csr_array])
@pytest.mark.parametrize("kernel", [Linear(), Polynomial(1, 2, 3), Rbf(0.3)])
def test_thousands_of_machines_decide_and_vote_by_their_formula(form, kernel):
    count, random = 130, np.random.default_rng(0)  # More votes than a byte holds.
    pairs = np.column_stack(np.triu_indices(count, 1))
    vectors, new = random.normal(2, 1, (count, 4)), NEW[:140] + 2
    values = np.column_stack([np.ones(len(pairs)), random.choice([-1, -0.9], len(pairs))])
    biases = random.normal(0, 0.01, len(pairs))
    coefficients = SparseRows(2 * np.arange(len(pairs) + 1), pairs.ravel(), values.ravel())
    machines = Machines(kernel, form(vectors), coefficients, biases)
    wanted = (reference.gram(kernel, new, vectors)[:, pairs] * values).sum(axis=2) + biases
    assert abs(machines.decide(new) - wanted).max() < 1e-11
    votes = np.array([np.bincount(np.where(row > 0, *pairs.T), minlength=count) for row in wanted])
    codes = Classifier(machines, count, "one_vs_one", None).predict(new).codes
    assert (votes[np.arange(len(new)), codes] == votes.max(axis=1)).all()


def test_coupling_minimises_what_it_should():
    log_odds = np.random.default_rng(0).normal(size=6)
    first, second = np.triu_indices(4, 1)

    def disagreement(p):
        return ((expit(-log_odds) * p[first] - expit(log_odds) * p[second]) ** 2).sum()

    sums_to_one = {"type": "eq", "fun": lambda p: p.sum() - 1}
    best = minimize(disagreement, np.full(4, 0.25), constraints=sums_to_one, tol=1e-14).x
    assert couple(log_odds[:, None], 4)[:, 0] == pytest.approx(best, abs=1e-5)
