"""Linear fits on wide rows: the optimum is the same, checked here from the rows themselves."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.svm import SVR, OneClassSVM

from kernelflow_ml.errors import Inseparable
from kernelflow_ml.kernels import Linear, Polynomial
from kernelflow_ml.resources import Resources
from kernelflow_ml.smo.solver import Solver
from kernelflow_ml.svm import fit_classifier, fit_one_class, fit_regressor
from tests.ml import reference
from tests.ml.reference import LARGE, TOLERANCE

RANDOM = np.random.default_rng(0)
WORDS = sparse.random_array((LARGE, 3000), density=0.01, format="csr", rng=RANDOM) / 3
SCORES = WORDS @ RANDOM.normal(size=3000)
CODES = (SCORES > 0.5).astype(int)
WEIGHTS = np.exp(RANDOM.normal(size=LARGE))


@pytest.fixture
def unaided(monkeypatch):
    monkeypatch.delattr(Solver, "_smo")
    monkeypatch.delattr(Solver, "_newton")


def gap(x, fit, codes, limits, slope=1):
    beta = reference.coefficients(fit, len(codes))
    return reference.classifier_gap(slope * (x @ x.T), beta, codes, limits)


@pytest.mark.parametrize("penalty", [1e-7, 1e-3, 1, 1e4, np.inf])
def test_it_reaches_the_optimum_at_any_penalty(unaided, penalty):
    fit = fit_classifier(WORDS, CODES, Linear(), penalty=penalty, weights=WEIGHTS)
    assert fit.converged
    assert gap(WORDS, fit, CODES, min(penalty, 1e9) * WEIGHTS) <= TOLERANCE


def test_dense_rows_may_have_an_offset_and_the_kernel_a_slope(unaided):
    x = WORDS.toarray()
    fit = fit_classifier(x + 1000, CODES, Polynomial(1, 5, 3), tolerance=1e-7)
    sums = 3 * x @ (reference.coefficients(fit, LARGE) @ x)
    assert gap(x, fit, CODES, 1.0, slope=3) <= 1e-7
    assert np.ptp(fit.model.machines.decide(x + 1000)[:, 0] - sums) < 1e-6


def test_regression_and_outliers_agree_with_libsvm(unaided):
    ours = fit_regressor(WORDS, SCORES, Linear(), tolerance=1e-6).model.decide(WORDS)[:, 0]
    theirs = SVR(kernel="linear", tol=1e-6).fit(WORDS, SCORES).predict(WORDS)
    assert ours == pytest.approx(theirs, abs=1e-4)
    ours = fit_one_class(WORDS, Linear(), nu=0.2, tolerance=1e-6).model.decide(WORDS)[:, 0]
    theirs = OneClassSVM(kernel="linear", nu=0.2, tol=1e-6).fit(WORDS).decision_function(WORDS)
    assert ours == pytest.approx(theirs, abs=1e-4)


def test_other_methods_take_over_when_it_crawls():
    x = sparse.csr_array(WORDS[:, :120] * np.logspace(0, 4, 120))
    fit = fit_classifier(x, CODES, Linear())
    assert fit.converged
    assert gap(x, fit, CODES, 1.0) <= TOLERANCE
    with pytest.raises(Inseparable):
        fit_classifier(WORDS[:, :120], CODES, Linear(), penalty=np.inf)


def test_the_threads_change_no_bit():
    codes = np.digitize(SCORES, [-0.5, 0.5])
    one, two = (fit_classifier(WORDS, codes, Linear(), resources=Resources(n)) for n in (1, 2))
    assert (one.model.machines.coefficients.data == two.model.machines.coefficients.data).all()
    assert (one.model.machines.biases == two.model.machines.biases).all()


def test_a_fit_that_is_cut_short_is_feasible():
    fit = fit_classifier(WORDS, CODES, Linear(), max_steps=2)
    assert (fit.steps[0], fit.converged) == (2, False)
    assert gap(WORDS, fit, CODES, 1.0) == pytest.approx(fit.gap)
