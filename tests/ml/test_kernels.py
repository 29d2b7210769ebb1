"""The kernels, and the promise that the solver takes any other."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR

from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf, default_gamma
from kernelflow_ml.svm import fit_classifier, fit_regressor
from tests.ml import reference
from tests.ml.reference import LARGE, SMALL


@dataclass(frozen=True)
class Laplacian(Kernel):
    def __call__(self, x, z):
        return np.exp(-0.3 * cdist(x, z, "cityblock"))


@dataclass(frozen=True)
class NotQuiteRbf(Rbf):
    __call__ = Laplacian.__call__


@pytest.mark.parametrize(
    "kernel", [Linear(), Polynomial(3, 2, 0.5), Rbf(0.2), Hypertangent(0.1, 0.5)]
)
def test_values_agree_with_scikit_learn(kernel):
    x, z = reference.wavy(9)[0], reference.wavy(5, seed=1)[0]
    settings = reference.sklearn_settings(kernel)
    assert kernel(x, z) == pytest.approx(pairwise_kernels(x, z, settings.pop("kernel"), **settings))
    assert kernel.diagonal(x) == pytest.approx(kernel(x, x).diagonal())


def test_rbf_resolves_seconds_among_years_of_timestamps():
    x = 1.7e9 + np.array([[0.0], [1.0], [3e8], [3e8 + 2]])
    assert Rbf(0.5)(x, x) == pytest.approx(np.exp(-0.5 * (x - x.T) ** 2), abs=1e-12)


def test_which_kernels_are_positive_semidefinite():
    assert all(k.is_positive_semidefinite for k in (Linear(), Rbf(1), Polynomial(3, 0, 1)))
    others = Hypertangent(1, 0), Polynomial(2.5, 1, 1), Polynomial(2, -1, 1)
    assert not any(kernel.is_positive_semidefinite for kernel in others)


def test_the_default_gamma_is_scikit_learns():
    x, codes = reference.table("iris", "species")
    named = SVC(gamma=default_gamma(x)).fit(x, codes)
    assert named.dual_coef_ == pytest.approx(SVC(gamma="scale").fit(x, codes).dual_coef_)
    assert default_gamma(np.ones((3, 2))) == 1


@pytest.mark.parametrize("rows", [SMALL, LARGE])
@pytest.mark.parametrize("kernel", [Laplacian(), NotQuiteRbf(0.3)])
def test_any_kernel_works_through_its_interface(rows, kernel):
    (x, codes), y, new = (
        reference.classes(rows, 3),
        reference.wavy(rows)[1],
        reference.wavy(300, seed=1)[0],
    )
    theirs = SVC(kernel=kernel, tol=1e-6, decision_function_shape="ovo").fit(x, codes)
    ours = fit_classifier(x, codes, kernel).model.machines
    assert ours.decide(new) == pytest.approx(theirs.decision_function(new), abs=0.005)
    ours, theirs = fit_regressor(x, y, kernel).model, SVR(kernel=kernel, tol=1e-6).fit(x, y)
    assert ours.decide(new)[:, 0] == pytest.approx(theirs.predict(new), abs=0.005)


def test_a_costly_kernel_is_asked_for_less_than_its_whole_matrix():
    asked = []

    class Counted(Kernel):
        def __call__(self, x, z):
            asked.append(len(x) * len(z))
            return Laplacian()(x, z)

    assert fit_classifier(*reference.classes(3000, noise=0.1), Counted(), penalty=10).converged
    assert sum(asked) < 3000**2 / 2
