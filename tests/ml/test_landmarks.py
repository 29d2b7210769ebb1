"""Fits on landmarks, against a general optimiser on scikit-learn's features and the exact SVM."""

import threading
import tracemalloc

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.kernel_approximation import Nystroem
from sklearn.svm import SVC, SVR
from threadpoolctl import threadpool_limits

from kernelflow_ml.budget import OverBudget
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Hypertangent, Linear, Polynomial, Rbf
from kernelflow_ml.landmarks import fit_classifier, fit_regressor
from kernelflow_ml.landmarks.calibration import quick_ranks
from kernelflow_ml.resources import Resources
from tests.ml import reference

RBF = Rbf(0.5)


def rounded_hinge(violations, width):
    """As docs/methods.md has it, with its derivative."""
    parabola = (violations + width) ** 2 / (4 * width)
    loss = np.where(np.abs(violations) < width, parabola, np.maximum(violations, 0))
    return loss, np.clip((violations + width) / (2 * width), 0, 1)


@threadpool_limits.wrap(1)
def optimum(x, landmarks, kernel, hinges, limits, width):
    """The least objective and its f(x). Each of the hinges is (sign, target)."""
    nystroem = Nystroem(**reference.sklearn_settings(kernel), n_components=len(landmarks))
    features = nystroem.set_params(random_state=0).fit(landmarks).transform(x)

    def objective(point):
        w, f = point[1:], features @ point[1:] + point[0]
        total, slopes = w @ w / 2, 0
        for sign, target in hinges:
            loss, slope = rounded_hinge(sign * (target - f), width)
            total, slopes = total + limits @ loss, slopes - limits * sign * slope
        return total, np.append(slopes.sum(), w + slopes @ features)

    start, options = np.zeros(len(landmarks) + 1), {"ftol": 1e-15, "gtol": 1e-9}
    found = optimize.minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    return found.fun, features @ found.x[1:] + found.x[0]


@pytest.mark.parametrize(
    ("kernel", "rows", "landmarks", "kept"),
    [
        (RBF, 8000, 30, 30),
        (RBF, 200, 40, 40),
        (Polynomial(2, 1, 0.3), 700, 40, 15),
        (Linear(), 700, 9, 4),
    ],
)
def test_a_classifier_is_the_optimum_on_nystroem_features(kernel, rows, landmarks, kept):
    x, codes = reference.classes(rows)
    weights, factors = np.random.default_rng(0).integers(0, 4, rows), np.array([1.0, 2.0])
    settings = {"penalty": 0.5, "weights": weights, "class_factors": factors, "tolerance": 1e-10}
    fit = fit_classifier(x, codes, kernel, landmarks=landmarks, **settings)
    y, limits = 2.0 * codes - 1, 0.5 * weights * factors[codes]
    least, f = optimum(x, x[fit.support], kernel, [(y, y)], limits, 0.1)
    assert fit.converged
    assert len(fit.support) == kept
    assert weights[fit.support].all()
    assert fit.objective == pytest.approx(least, rel=1e-8)
    np.testing.assert_allclose(fit.model.machines.decide(x)[:, 0], f, atol=1e-3)
    np.testing.assert_allclose(fit.decisions, f[fit.support], atol=1e-3)


@pytest.mark.parametrize("epsilon", [0, 0.3])
def test_a_regressor_is_the_optimum_on_nystroem_features(epsilon):
    x, y = reference.wavy(1501)
    fit = fit_regressor(x, y + 1e6, RBF, landmarks=30, epsilon=epsilon, tolerance=1e-10)
    width, hinges = np.median(np.abs(y - np.median(y))) / 50, [(1, y - epsilon), (-1, y + epsilon)]
    least, f = optimum(x, x[fit.support], RBF, hinges, np.ones(len(y)), width)
    assert fit.objective == pytest.approx(least, rel=1e-8)
    np.testing.assert_allclose(fit.model.decide(x)[:, 0] - 1e6, f, atol=1e-3)


@pytest.mark.parametrize(("gamma", "penalty"), [(0.5, 1), (0.02, 1000), (0.5, 1e-4)])
def test_the_tolerance_bounds_the_error_also_where_float32_would_not_do(gamma, penalty):
    x, codes = reference.classes(3000)
    settings = {"landmarks": 270, "penalty": penalty}
    loose, tight = (
        fit_classifier(x, codes, Rbf(gamma), tolerance=tolerance, **settings).model.machines
        for tolerance in (1e-3, 1e-9)
    )
    gram, best = reference.gram(Rbf(gamma), tight.vectors, tight.vectors), tight.coefficients.data
    error = loose.coefficients.data - best
    assert error @ gram @ error < 1e-3 * (best @ gram @ best)


@pytest.mark.parametrize("penalty", [1e-4, 1, 10])
def test_with_every_row_a_landmark_it_is_nearly_the_exact_machine(penalty):
    (x, codes), (_, y), new = (
        reference.classes(150),
        reference.wavy(150),
        reference.wavy(500, seed=1)[0],
    )
    own = fit_classifier(x, codes, RBF, landmarks=10**9, penalty=penalty).model.machines
    exact = SVC(C=penalty, gamma=0.5, tol=1e-6).fit(x, codes).decision_function(new)
    assert np.abs(own.decide(new)[:, 0] - exact).mean() < 0.1 * np.abs(exact).mean()
    own = fit_regressor(x, y, RBF, landmarks=10**9, penalty=penalty).model
    exact = SVR(C=penalty, gamma=0.5, tol=1e-6).fit(x, y).predict(new)
    assert np.abs(own.decide(new)[:, 0] - exact).mean() < 0.02 * y.std()


def test_machines_that_share_their_passes_are_those_that_each_side_gives_alone():
    x, codes = reference.classes(700, 3)
    fit = fit_classifier(x, codes, RBF, landmarks=25, multiclass="one_vs_rest", tolerance=1e-10)
    for code, found in enumerate(fit.model.machines.decide(x).T):
        y = np.where(codes == code, 1.0, -1.0)
        _, f = optimum(x, x[fit.support], RBF, [(y, y)], np.ones(700), 0.1)
        np.testing.assert_allclose(found, f, atol=1e-3)


def test_a_pair_has_its_own_rows_and_landmarks_and_then_others():
    x, codes = reference.classes(600, 4, features=8)
    fit = fit_classifier(x, codes, Rbf(0.1), landmarks=300, tolerance=1e-10)
    machines, own = fit.model.machines, codes < 2
    first = fit.support[machines.coefficients.row(0)[0]]
    assert len(first) == 256
    assert set(fit.support[own[fit.support]]) < set(first)
    y = 1.0 - 2 * codes[own]
    _, f = optimum(x[own], x[first], Rbf(0.1), [(y, y)], np.ones(300), 0.1)
    np.testing.assert_allclose(machines.decide(x[own])[:, 0], f, atol=1e-3)


def test_landmarks_come_from_all_over_a_sorted_table_and_from_a_rare_class():
    x = np.sort(np.random.default_rng(0).uniform(0, 100, 8000))[:, None]
    codes = (np.arange(8000) >= 7995).astype(int)
    x[codes == 1] += 20 * np.arange(1, 6)[:, None]
    fit = fit_classifier(x, codes, Rbf(0.05), landmarks=24, penalty=10)
    assert codes[fit.support].sum() == 5
    assert np.histogram(x[fit.support], 4, (0, 100))[0].all()
    assert (fit.model.predict(x).codes == codes).all()


def test_copies_of_a_row_take_one_landmark_and_count_as_its_weight():
    x, y = reference.wavy(20)
    copies = np.append(500, np.ones(19, int))
    settings = {"landmarks": 20, "tolerance": 1e-10}
    repeated = fit_regressor(x.repeat(copies, axis=0), y.repeat(copies), RBF, **settings)
    weighted = fit_regressor(x, y, RBF, weights=copies, **settings)
    assert len(repeated.support) == 20
    np.testing.assert_allclose(repeated.model.decide(x), weighted.model.decide(x), atol=1e-4)


@pytest.mark.parametrize("kernel", [RBF, Linear()])
def test_sparse_rows_give_the_model_of_dense_ones(kernel):
    x, codes = reference.classes(200, features=12)
    x[np.abs(x) < 1] = 0
    dense, own = (
        fit_classifier(rows, codes, kernel, landmarks=10, tolerance=1e-10).model.machines.decide(x)
        for rows in (x, sparse.csr_array(x))
    )
    np.testing.assert_allclose(own, dense, atol=1e-4)


def test_probabilities_are_the_true_ones_and_leave_the_machine_as_it_is():
    random = np.random.default_rng(0)
    x = random.normal(size=(8000, 2))
    chances = 1 / (1 + np.exp(1 - 2 * x[:, 0]))
    codes = (random.random(8000) < chances).astype(int)
    plain, fit = (
        fit_classifier(x, codes, Rbf(0.02), landmarks=12, probabilities=wanted)
        for wanted in (False, True)
    )
    found = fit.model.predict(x, probabilities=True).probabilities[:, 1]
    assert np.abs(found - chances).mean() < 0.03
    assert sum(fit.sigmoids[0].counts) == pytest.approx(1600)  # One fold was enough.
    assert fit.objective == pytest.approx(plain.objective, rel=1e-4)


@pytest.mark.parametrize("copies", [1, 2])
def test_a_machine_that_knows_noise_by_heart_gets_no_confident_probabilities(copies):
    x, codes = reference.wavy(150, features=10)[0].repeat(copies, axis=0), np.arange(150) % 2
    codes = codes.repeat(copies)
    fit = fit_classifier(x, codes, Rbf(0.3), landmarks=150, penalty=100, probabilities=True)
    assert ((fit.model.machines.decide(x)[:, 0] > 0) == codes).all()
    new = reference.wavy(300, features=10, seed=1)[0]
    assert np.abs(fit.model.predict(new, probabilities=True).probabilities - 0.5).mean() < 0.07


def test_rows_share_a_rank_only_if_they_are_equal():
    x = np.random.default_rng(0).choice([-2, -1, -0.0, 0, 1, 2, 1e-300], (3000, 4))
    ranks, truth = quick_ranks(x), np.unique(x + 0.0, axis=0, return_inverse=True)[1]
    assert len(set(ranks)) == len(set(truth)) == len(set(zip(ranks, truth, strict=True)))


FITS = {
    "tiles": lambda r: fit_regressor(*reference.wavy(4500), RBF, landmarks=300, resources=r),
    "pairs": lambda r: fit_classifier(
        *reference.classes(700, 3), RBF, landmarks=20, probabilities=True, resources=r
    ),
}


@pytest.mark.parametrize("name", FITS)
def test_progress_rises_and_threads_change_no_bit(name, monkeypatch):
    monkeypatch.setattr("kernelflow_ml.team._SECONDS_BETWEEN_REPORTS", 0)
    fractions = []
    one, three = (
        reference.machines_of(FITS[name](resources))
        for resources in (Resources(1), Resources(3, progress=fractions.append))
    )
    assert one.coefficients.data.tobytes() == three.coefficients.data.tobytes()
    assert one.biases.tobytes() == three.biases.tobytes()
    assert fractions == sorted(fractions)
    assert len({round(10 * fraction) for fraction in fractions}) > 6
    assert fractions[-2] == pytest.approx(1)


@pytest.mark.parametrize("name", FITS)
def test_a_cancelled_fit_leaves_no_thread(name, monkeypatch):
    monkeypatch.setattr("kernelflow_ml.team._SECONDS_BETWEEN_REPORTS", 0)

    def cancel(fraction):
        if fraction > 0.1:
            raise InterruptedError

    before = threading.active_count()
    with pytest.raises(InterruptedError):
        FITS[name](Resources(2, progress=cancel))
    assert threading.active_count() == before


def test_the_memory_budget_is_kept_or_the_fit_refused():
    (x, codes), budget = reference.classes(8000, 3), 6 * 2**20
    settings = {"multiclass": "one_vs_rest", "resources": Resources(2, budget)}
    fit_classifier(x[:700], codes[:700], RBF, landmarks=5)  # Loads the compiled code.
    tracemalloc.start()
    fit_classifier(x, codes, RBF, landmarks=100, **settings)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < budget < len(x) * 100 * 8
    with pytest.raises(OverBudget, match=r"1,000 landmarks would take .* use fewer landmarks"):
        fit_classifier(x, codes, RBF, landmarks=1000, **settings)


@pytest.mark.parametrize(
    ("kernel", "settings", "message"),
    [
        (Hypertangent(1, 0), {}, "positive semi-definite"),
        (RBF, {"penalty": np.inf}, "no hard margin"),
        (RBF, {"landmarks": 0}, "1 or more"),
        (Linear(), {}, "kernel is 0 for every landmark"),
    ],
)
def test_refusals(kernel, settings, message):
    with pytest.raises(FitError, match=message):
        fit_classifier(np.zeros((4, 2)), np.arange(4) % 2, kernel, **{"landmarks": 2} | settings)
