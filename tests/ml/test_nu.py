"""ν bounds the share of rows beyond the margin from above, and of support vectors from below."""

import numpy as np
import pytest

from kernelflow_ml.kernels import Linear, Polynomial, Rbf
from kernelflow_ml.svm import fit_classifier, fit_one_class, fit_regressor
from tests.ml import reference
from tests.ml.reference import LARGE, TOLERANCE


def drawn(seed):
    random = np.random.default_rng(seed)
    x, y = reference.wavy(LARGE if seed % 6 == 0 else 40, seed=seed)
    weights = random.random(len(x)) * 10 ** random.uniform(-3, 3) if seed % 2 else np.ones(len(x))
    kernel = [Rbf(10 ** random.uniform(-4, 1)), Rbf(0.3), Linear(), Polynomial(2, 1, 0.5)][seed % 4]
    return random, x, y, kernel, weights


def assert_bounds(nu, fit, weights, beyond):
    shares = weights / weights.sum()
    assert fit.converged
    assert shares[beyond].sum() - 1e-9 <= nu <= shares[fit.support].sum() + 1e-9


@pytest.mark.parametrize("seed", range(16))
def test_of_outliers(seed):
    random, x, _, kernel, weights = drawn(seed)
    nu, x = 10 ** random.uniform(-4, 0), x + random.choice([0, 3, 30])
    fit = fit_one_class(x, kernel, nu=nu, weights=weights)
    assert_bounds(nu, fit, weights, fit.model.decide(x)[:, 0] < 0)


@pytest.mark.parametrize("seed", range(8))
def test_of_margin_errors(seed):
    random, x, y, kernel, weights = drawn(seed)
    nu, codes = random.uniform(0.6, 0.75), (y > np.median(y)).astype(int)
    fit = fit_classifier(x, codes, kernel, nu=nu, weights=weights)
    margins = (2 * codes - 1) * fit.model.machines.decide(x)[:, 0]
    assert_bounds(nu, fit, weights, margins < 1 - TOLERANCE)


@pytest.mark.parametrize("seed", range(8))
def test_of_rows_outside_the_tube(seed):
    random, x, y, kernel, weights = drawn(seed)
    nu = random.uniform(0.02, 0.6)
    fit = fit_regressor(x, y, kernel, penalty=0.3 / weights.mean(), nu=nu, weights=weights)
    errors = np.abs(y - fit.model.decide(x)[:, 0])
    assert_bounds(nu, fit, weights, errors > errors[fit.support].min() + 2 * TOLERANCE)
