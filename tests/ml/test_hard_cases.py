"""Inputs on which other SVM tools hang, stop silently or give a wrong sign."""

import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.svm import SVC

from kernelflow_ml.errors import FitError, InfeasibleNu, Inseparable
from kernelflow_ml.kernels import Hypertangent, Linear, Polynomial, Rbf
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import fit_classifier, fit_one_class, fit_regressor
from tests.ml import reference
from tests.ml.reference import LARGE, SMALL, TOLERANCE


def gap_of(fit, x, codes, penalty=1.0):
    matrix = reference.gram(fit.model.machines.kernel, x, x)
    return reference.classifier_gap(matrix, reference.coefficients(fit, len(x)), codes, penalty)


def test_two_rows_with_a_huge_column_and_a_polynomial():
    x = np.array([[1, 99999.0], [2, 99999.0]])
    fit = fit_classifier(x, np.array([0, 1]), Polynomial(2, 0, 0.5))
    assert fit.converged
    assert fit.model.machines.decide(x)[:, 0] == pytest.approx([-1, 1], abs=TOLERANCE)


def test_iris_times_ten_thousand():
    x, codes = reference.table("iris", "species")
    x, codes = x[50:] * 10_000, codes[50:] - 1
    fit = fit_classifier(x, codes, Linear())
    assert fit.converged
    assert gap_of(fit, x - x.mean(axis=0), codes) <= TOLERANCE


@pytest.mark.parametrize("kernel", [Linear(), Polynomial(1, 1, 1)])
def test_raw_spam_reaches_the_optimum(kernel):
    x, codes = reference.table("spam", "type")
    fit = fit_classifier(x, codes, kernel)
    slack = (1 - (2 * codes - 1) * fit.model.machines.decide(x)[:, 0]).clip(0)
    assert fit.converged
    assert fit.objective == pytest.approx(882.648, abs=1e-3)
    assert fit.weight_norms[0] ** 2 / 2 + slack.sum() == pytest.approx(882.648, abs=0.02)


def test_newton_works_in_blocks_when_memory_is_short():
    x, codes = reference.classes(1500, features=2)
    fit = fit_classifier(x, codes, Rbf(0.5), penalty=1e6, resources=Resources(memory_bytes=2**24))
    assert fit.converged
    assert gap_of(fit, x, codes, 1e6) <= TOLERANCE


@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_a_fit_beyond_float64_ends_and_says_so(rows):
    x, codes = reference.classes(rows)
    x[:, 3] += 1.7e9
    fit = fit_classifier(x, codes, Polynomial(3, 1, 1))
    assert not fit.converged
    assert fit.gap > TOLERANCE
    assert np.isfinite(fit.model.machines.decide(x)).all()


def test_a_fit_that_cannot_converge_still_gives_a_useful_model():
    x, codes = reference.classes(LARGE)
    with_time = np.column_stack([x, np.linspace(1.7e9, 1.72e9, LARGE)])
    fit = fit_classifier(with_time, codes, Linear())
    assert not fit.converged
    accuracy = (fit.model.predict(with_time).codes == codes).mean()
    assert accuracy > SVC(kernel="linear").fit(x, codes).score(x, codes) - 0.02


def test_a_nu_at_its_bound_is_feasible():
    x, codes = reference.wavy(20)[0], np.repeat([0, 1], [18, 2])
    assert fit_classifier(x, codes, Rbf(1), nu=0.2).converged


def test_an_infeasible_nu_names_the_tightest_machine():
    x, codes = reference.wavy(40)[0], np.repeat([0, 1, 2], [8, 30, 2])
    for multiclass, classes, bound in [
        ("one_vs_one", (1, 2), 0.125),
        ("one_vs_rest", (2, None), 0.1),
    ]:
        with pytest.raises(InfeasibleNu) as refusal:
            fit_classifier(x, codes, Rbf(1), nu=0.9, multiclass=multiclass)
        assert (refusal.value.classes, refusal.value.bound) == (classes, bound)


def test_a_nu_below_the_overlap_has_no_margin():
    with pytest.raises(FitError, match="Raise nu"):
        fit_classifier(*reference.classes(SMALL), Linear(), nu=0.02)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("rows", "noise"), [(30, 0.3), (SMALL, 0.03), (LARGE, 0.003), (LARGE, 1)])
def test_a_hard_margin_exists_just_when_a_plane_separates(rows, noise, seed):
    random = np.random.default_rng(seed)
    x = random.normal(size=(rows, 3))
    codes = (x[:, 0] + noise * random.normal(size=rows) > 0).astype(int)
    y = 2 * codes - 1
    constraints = -y[:, None] * np.column_stack([x, np.ones(rows)])
    if linprog(np.zeros(4), constraints, -np.ones(rows), bounds=(None, None)).success:
        fit = fit_classifier(x, codes, Linear(), penalty=np.inf)
        assert gap_of(fit, x, codes, 1e300) <= TOLERANCE
        assert (y * fit.model.machines.decide(x)[:, 0]).min() == pytest.approx(1, abs=TOLERANCE)
    else:
        with pytest.raises(Inseparable, match="finite overlap penalty"):
            fit_classifier(x, codes, Linear(), penalty=np.inf)


def test_a_hard_margin_names_the_classes_that_overlap():
    x, codes = reference.table("iris", "species")
    with pytest.raises(Inseparable) as refusal:
        fit_classifier(x, codes, Linear(), penalty=np.inf)
    assert refusal.value.classes == (1, 2)
    fit = fit_classifier(x, codes, Rbf(1), penalty=np.inf)
    theirs = SVC(C=1e10, gamma=1, tol=1e-6, decision_function_shape="ovo").fit(x, codes)
    assert fit.model.machines.decide(x) == pytest.approx(theirs.decision_function(x), abs=0.02)


@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_no_kernel_separates_equal_rows(rows):
    x, codes = reference.classes(rows)
    x[0], codes[0] = x[1], 1 - codes[1]
    with pytest.raises(Inseparable):
        fit_classifier(x, codes, Rbf(5), penalty=np.inf)


@pytest.mark.parametrize("rows", [SMALL, LARGE])
@pytest.mark.parametrize("kernel", [Linear(), Rbf(1), Polynomial(2, 0, 1)])
def test_rows_that_are_all_the_same(rows, kernel):
    codes = (np.arange(rows) % 3 == 0).astype(int)
    fit = fit_classifier(np.zeros((rows, 2)), codes, kernel)
    assert fit.converged
    assert fit.objective == pytest.approx(2 * codes.sum())
    assert fit.model.predict(np.zeros((1, 2))).codes == [0]


X, CODES = reference.classes(20)
REFUSALS = {
    "same class": lambda: fit_classifier(X, 0 * CODES, Linear()),
    "at least one row": lambda: fit_one_class(X[:0], Linear()),
    "missing or infinite": lambda: fit_classifier(X * np.nan, CODES, Linear()),
    "targets are missing": lambda: fit_regressor(X, np.full(20, np.nan), Linear()),
    "no row with a weight": lambda: fit_classifier(X, CODES, Linear(), weights=CODES),
    "negative or missing": lambda: fit_one_class(X, Linear(), weights=CODES - 1),
    "penalty is 0": lambda: fit_classifier(X, CODES, Linear(), penalty=0),
    "Lower it": lambda: fit_classifier(X, CODES, Linear(), penalty=1e300),
    "nu is 2": lambda: fit_one_class(X, Linear(), nu=2),
    "epsilon is -1": lambda: fit_regressor(X, CODES, Linear(), epsilon=-1),
    "no hard margin": lambda: fit_regressor(X, CODES, Linear(), penalty=np.inf),
    "not a whole number": lambda: fit_classifier(X, CODES, Polynomial(1.5, 0, 1)),
    "power 400 is infinite": lambda: fit_classifier(X * 10, CODES, Polynomial(400, 1, 1)),
    "too large": lambda: fit_classifier(X * 1e90, CODES, Linear()),
    "not positive semi": lambda: fit_classifier(X, CODES, Hypertangent(3, 2), penalty=np.inf),
}


@pytest.mark.parametrize("message", REFUSALS)
def test_refusals_give_the_cause(message):
    with pytest.raises(FitError, match=message):
        REFUSALS[message]()
