"""Every formulation on every awkward kind of data, against LIBSVM and the KKT conditions."""

import warnings
from dataclasses import dataclass

import numpy as np
import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import SVC, SVR, NuSVC, NuSVR, OneClassSVM

from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf
from kernelflow_ml.svm import fit_classifier, fit_one_class, fit_regressor
from tests.ml import reference
from tests.ml.reference import LARGE, SMALL, TOLERANCE

EPSILON = 0.1


@dataclass
class Case:
    x: np.ndarray
    y: np.ndarray
    kernel: Kernel
    penalty: float = 1.0
    weights: np.ndarray | None = None
    threshold: float = 0.0
    offset: np.ndarray | float = 0.0  # We get x + offset; the oracle, which needs that, gets x.

    def __post_init__(self):
        self.x = (self.x + self.offset) - self.offset
        self.ours = self.x + self.offset
        self.codes = (self.y > self.threshold).astype(int)
        self.weights = np.ones(len(self.x)) if self.weights is None else self.weights
        self.matrix = reference.gram(self.kernel, self.x, self.x)

    def oracle(self, kind, y, **settings):
        """LIBSVM's coefficients and decision values, from the rows that have a weight."""
        rows = np.flatnonzero(self.weights)
        model = kind(
            tol=1e-5, max_iter=30_000, **settings, **reference.sklearn_settings(self.kernel)
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            model.fit(self.x[rows], y[rows], self.weights[rows])
        beta = np.zeros(len(self.x))
        beta[rows[model.support_]] = model.dual_coef_[0]
        return beta, self.matrix @ beta + model.intercept_[0]

    def verify(self, fit, oracle, gap_of, objective_of, *, closeness=0.01):
        """Our KKT gap always; LIBSVM's objective and decisions wherever it is an authority."""
        beta = reference.coefficients(fit, len(self.x))
        decisions = reference.machines_of(fit).decide(self.ours)[:, 0]
        assert fit.converged
        assert gap_of(beta) <= TOLERANCE
        assert abs(fit.objective) == pytest.approx(abs(objective_of(beta)), rel=1e-5, abs=1e-9)
        np.testing.assert_allclose(fit.decisions, decisions[fit.support], 1e-3, TOLERANCE)
        assert np.ptp(decisions - self.matrix @ beta) < 1e-5 * (1 + abs(decisions).max())
        if not self.kernel.is_positive_semidefinite:
            return
        their_beta, their_decisions = oracle()
        if gap_of(their_beta) < TOLERANCE:
            theirs = objective_of(their_beta)
            assert objective_of(beta) >= theirs - 1e-4 * abs(theirs) - 1e-9
            # Without a free vector, any bias in a range is optimal.
            differences = decisions - their_decisions
            differences -= differences.mean() if fit.at_bound.all() else 0
            assert abs(differences).max() < closeness * (1 + abs(decisions).max())

    def squared_norm(self, beta):
        return beta @ self.matrix @ beta


def kernels_for(x):
    scale = 1 / x.var(axis=0).sum()
    return {
        "linear": Linear(),
        "polynomial": Polynomial(3, 1, scale),
        "rbf": Rbf(2 * scale),
        "hypertangent": Hypertangent(scale / 2, -0.5),
    }


def make_cases(rows):
    x, y = reference.wavy(rows)
    random = np.random.default_rng(1)
    again = np.arange(rows) % (rows // 3)
    unscaled = x * [1, 0.01, 300, 5000] + [0, 0, 1000, 0]
    tables = {
        "plain": (x, y),
        "duplicates": (x[again], y[again]),
        "contradictions": (x[again], y),
        "constant": (np.column_stack([x, np.full(rows, 3.0)]), y),
        "unscaled": (unscaled, y),
        "wide": reference.wavy(rows // 2, features=rows // 2 + 20),
    }
    for name, (features, target) in tables.items():
        for kind, kernel in kernels_for(features).items():
            yield f"{name}-{kind}", (features, target, kernel), {}
    for kind, kernel in {
        "linear": Linear(),
        "power1": Polynomial(1, 1, 2),
        "rbf": Rbf(0.5),
    }.items():
        yield f"timestamps-{kind}", (x, y, kernel), {"offset": np.array([0, 1.7e9, 0, 1.7e12])}
        yield f"weights-{kind}", (x, y, kernel), {"weights": random.choice([0, 0.5, 1, 4], rows)}
    yield "unscaled-narrow-rbf", (unscaled, y, Rbf(50)), {}


CASES = {f"{name}-{rows}": rest for rows in (SMALL, LARGE) for name, *rest in make_cases(rows)}


@pytest.fixture(params=CASES)
def case(request):
    arguments, options = CASES[request.param]
    return Case(*arguments, **options)


def check_c_svc(case):
    fit = fit_classifier(
        case.ours, case.codes, case.kernel, penalty=case.penalty, weights=case.weights
    )
    case.verify(
        fit,
        lambda: case.oracle(SVC, case.codes, C=case.penalty),
        lambda b: reference.classifier_gap(case.matrix, b, case.codes, case.penalty * case.weights),
        lambda b: abs(b).sum() - case.squared_norm(b) / 2,
    )


def check_epsilon_svr(case):
    limits = case.penalty * case.weights

    def gap(beta):
        errors = case.y - case.matrix @ beta
        rising = errors - np.where(beta >= 0, EPSILON, -EPSILON)
        falling = errors - np.where(beta > 0, EPSILON, -EPSILON)
        return reference.kkt_gap(beta, -limits, limits, rising, falling)

    case.verify(
        fit_regressor(case.ours, case.y, case.kernel, penalty=case.penalty, weights=case.weights),
        lambda: case.oracle(SVR, case.y, C=case.penalty, epsilon=EPSILON),
        gap,
        lambda b: b @ case.y - EPSILON * abs(b).sum() - case.squared_norm(b) / 2,
    )


def check_nu_svr(case, nu=0.4):
    limits = case.penalty * case.weights

    def gap(beta):
        assert abs(beta).sum() <= nu * limits.sum() * (1 + 1e-9)
        errors, zeros = case.y - case.matrix @ beta, np.zeros(len(beta))
        above = reference.kkt_gap(beta.clip(0), zeros, limits, errors)
        return max(above, reference.kkt_gap(beta.clip(None, 0), -limits, zeros, errors))

    options = {"penalty": case.penalty, "nu": nu, "weights": case.weights}
    case.verify(
        fit_regressor(case.ours, case.y, case.kernel, **options),
        lambda: case.oracle(NuSVR, case.y, C=case.penalty, nu=nu),
        gap,
        lambda b: b @ case.y - case.squared_norm(b) / 2,
    )


def test_c_svc(case):
    check_c_svc(case)


def test_epsilon_svr(case):
    check_epsilon_svr(case)


def test_nu_svr(case):
    check_nu_svr(case)


def test_nu_svc(case):
    shares = np.bincount(case.codes, case.weights) / case.weights.sum()
    nu = 0.95 * 2 * shares.min()  # High enough for even the contradictions to have a margin.
    fit = fit_classifier(case.ours, case.codes, case.kernel, nu=nu, weights=case.weights)

    def gap(beta):  # It is the C-SVC whose penalty makes Σ α = ν n C.
        penalty = abs(beta).sum() / (nu * case.weights.sum())
        return reference.classifier_gap(case.matrix, beta, case.codes, penalty * case.weights)

    beta = reference.coefficients(fit, len(case.x))
    assert fit.converged
    assert gap(beta) <= TOLERANCE
    if case.kernel.is_positive_semidefinite:
        assert fit.objective == pytest.approx(case.squared_norm(beta) / 2, rel=1e-4)
        their_beta, their_decisions = case.oracle(NuSVC, case.codes, nu=nu)
        if gap(their_beta) < TOLERANCE:
            # In the C-SVC that we solved, their solution, scaled to be feasible, is no better.
            their_beta *= abs(beta).sum() / abs(their_beta).sum()
            ours, theirs = (abs(b).sum() - case.squared_norm(b) / 2 for b in (beta, their_beta))
            assert ours >= theirs * (1 - 1e-4)
            decisions = fit.model.machines.decide(case.ours)[:, 0]
            assert decisions == pytest.approx(their_decisions, abs=0.02)


def test_one_class(case):
    if not isinstance(case.kernel, Rbf):
        # These kernels measure from the origin, so keep that outside the data, and not far away.
        x = case.x / case.x.std(axis=0).max() + 3 / np.sqrt(case.x.shape[1])
        case = Case(x, case.y, case.kernel, weights=case.weights)

    def gap(beta):
        assert beta.sum() == pytest.approx(0.3 * case.weights.sum())
        return reference.kkt_gap(beta, np.zeros(len(beta)), case.weights, -case.matrix @ beta)

    case.verify(
        fit_one_class(case.ours, case.kernel, nu=0.3, weights=case.weights),
        lambda: case.oracle(OneClassSVM, case.y, nu=0.3),
        gap,
        lambda b: -case.squared_norm(b) / 2,
    )


@pytest.mark.parametrize("penalty", [1e-6, 1e-3, 1e3, 1e6])
@pytest.mark.parametrize("kind", ["linear", "polynomial", "rbf", "hypertangent"])
@pytest.mark.parametrize(
    ("check", "rows"),
    [(check_c_svc, SMALL), (check_c_svc, LARGE), (check_epsilon_svr, 320), (check_nu_svr, SMALL)],
)
def test_extreme_penalties(check, rows, kind, penalty):
    x, y = reference.wavy(rows)
    check(Case(x, y, kernels_for(x)[kind], penalty))


@pytest.mark.parametrize("kind", ["linear", "polynomial", "rbf", "hypertangent"])
@pytest.mark.parametrize("balanced", [False, True])
def test_one_row_in_a_thousand(kind, balanced):
    x, y = reference.wavy(2002)
    threshold = np.sort(y)[-3]
    weights = np.where(y > threshold, 1000.0 if balanced else 1.0, 1.0)
    check_c_svc(Case(x, y, kernels_for(x)[kind], weights=weights, threshold=threshold))


@pytest.mark.parametrize("kernel", [Rbf(0.3), Polynomial(2, 1, 1), Polynomial(4, 1, 0.1), Linear()])
def test_enough_rows_for_shrinking_and_for_newton_on_features(kernel):
    check_c_svc(Case(*reference.wavy(4200, noise=0.1), kernel, penalty=3))


def test_wide_rows_go_through_the_cache():
    check_c_svc(Case(*reference.wavy(1500, features=60), Rbf(0.01), penalty=30))


@pytest.mark.parametrize("rows", [SMALL, LARGE])
def test_a_fractional_power(rows):
    x, y = reference.wavy(rows)
    check_c_svc(Case(x, y, Polynomial(2.5, 3, 0.1)))


def test_a_target_of_tiny_numbers_or_with_a_huge_offset_is_still_fitted():
    x, y = reference.wavy(SMALL)
    plain = fit_regressor(x, y, Rbf(0.5)).model.decide(x)
    tiny = fit_regressor(x, y * 1e-6, Rbf(0.5), penalty=1e-6, epsilon=1e-7).model.decide(x)
    far = fit_regressor(x, y + 1.7e9, Rbf(0.5)).model.decide(x)
    assert tiny * 1e6 == pytest.approx(plain, abs=0.005)
    assert far - 1.7e9 == pytest.approx(plain, abs=0.005)


@pytest.mark.parametrize("kernel", [Linear(), Rbf(1)])
def test_a_target_inside_the_tube_needs_no_vectors(kernel):
    x, _ = reference.wavy(20)
    fit = fit_regressor(x, np.full(20, 7.0), kernel)
    assert fit.converged
    assert len(fit.support) == 0
    assert fit.model.decide(x) == pytest.approx(7)
