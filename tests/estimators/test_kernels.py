"""Our own kernels, as the estimators take them."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import svm
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.gaussian_process import kernels as gaussian
from sklearn.metrics import pairwise
from sklearn.model_selection import GridSearchCV

from kernelflow_sklearn import SVC, SVR, kernels
from kernelflow_sklearn.kernels import Linear, Matern, Rbf, Spectrum, Subsequence

RNG = np.random.default_rng(0)
X = RNG.uniform(size=(60, 3))
Y = X[:, 0] > X[:, 1]
TEXTS = ["".join(RNG.choice(list("acgT"), 12)) + "cat" * int(label) for label in Y]
FRAME = pd.DataFrame(X, columns=list("abc"), index=np.arange(60)[::-1]).assign(text=TEXTS)
COUNTS = CountVectorizer(analyzer="char", ngram_range=(3, 3)).fit_transform(TEXTS)


@pytest.mark.parametrize(
    ("kernel", "x", "wanted"),
    [
        (Linear(columns=[-1]), X, np.outer(X[:, 2], X[:, 2])),
        (Rbf(gamma=2), sparse.csr_array(X), pairwise.rbf_kernel(X, gamma=2)),
        (kernels.Polynomial(), X, pairwise.polynomial_kernel(X, degree=2, gamma=1)),
        (Matern(nu=0.8, rho=2, variance=3), X, 3 * gaussian.Matern(2, nu=0.8)(X)),
        (kernels.ChiSquared(), X, pairwise.chi2_kernel(X)),
        (kernels.HistogramIntersection(), X, np.minimum(X[:, None], X).sum(axis=2)),
        (Spectrum(), TEXTS, pairwise.cosine_similarity(COUNTS)),
        (Spectrum(normalize=False), FRAME["text"], (COUNTS @ COUNTS.T).toarray()),
        (
            Rbf(gamma=1, columns=["a", "b"]) * Linear(columns=["c"])
            + np.float64(0.5) * Spectrum(column="text"),
            FRAME,
            pairwise.rbf_kernel(X[:, :2], gamma=1) * np.outer(X[:, 2], X[:, 2])
            + 0.5 * pairwise.cosine_similarity(COUNTS),
        ),
    ],
    ids=range(9),
)
def test_a_kernel_has_its_formulas_values_and_fits_as_its_matrix_does(kernel, x, wanted):
    assert_allclose(kernel(x), wanted, atol=1e-9)
    assert_allclose(kernel(x[40:], x[:40]), wanted[40:, :40], atol=1e-9)
    ours = pickle.loads(pickle.dumps(SVC(kernel=kernel).fit(x[:40], Y[:40])))
    theirs = svm.SVC(kernel="precomputed", tol=1e-7).fit(wanted[:40, :40], Y[:40])
    assert_allclose(
        ours.decision_function(x[40:]), theirs.decision_function(wanted[40:, :40]), atol=1e-4
    )


def test_subsequences_count_with_their_gaps_here_and_in_scikit_learns_svr():
    kernel = Subsequence(length=2, normalize=False)
    assert kernel(["cat"], ["CAR", "cut"]).tolist() == [[0.5**4, 0.5**6]]
    ours, theirs = (
        kind(kernel=kernel, tol=1e-7).fit(TEXTS[:40], Y[:40]) for kind in (SVR, svm.SVR)
    )
    assert_allclose(ours.predict(TEXTS[40:]), theirs.predict(TEXTS[40:]), atol=1e-4)


def test_a_search_tunes_a_kernels_parts_and_a_model_keeps_its_own_copy():
    kernel = Matern(columns=["a", "b"]) + 2 * Spectrum(column="text")
    grid = {"kernel__k1__rho": [1e-3, 1], "kernel__k2__kernel__length": [2, 3]}
    model = GridSearchCV(SVC(kernel=kernel), grid, cv=2).fit(FRAME, Y).best_estimator_
    assert model.kernel.k1.rho == 1
    before = model.decision_function(FRAME)
    model.set_params(kernel__k1__rho=5)
    assert (model.decision_function(FRAME) == before).all()
    with pytest.raises(ValueError, match="same order"):
        model.predict(FRAME[["b", "a", "c", "text"]])


def test_a_model_without_support_vectors_predicts_its_intercept():
    kernel = Matern(columns=["a"]) + Subsequence(column="text") + Spectrum(column="text")
    assert SVR(kernel=kernel).fit(FRAME, np.ones(60)).predict(FRAME) == pytest.approx(1)


@pytest.mark.parametrize(
    ("kernel", "x", "message"),
    [
        (Matern(nu=0), X, "'nu' parameter of Matern must be a number above 0"),
        (-1 * Linear(), X, "'factor' parameter"),
        (kernels.Sum(Linear(), "rbf"), X, "must be a kernel from"),
        (Linear(columns="a"), FRAME, "a list of names"),
        (Linear(columns=["d"]), FRAME, "the column 'd'"),
        (Linear(columns=[3]), X, "the column 3"),
        (Linear(), FRAME, "unless you name its `columns`"),
        (Linear(), X * np.nan, "NaN"),
        (Linear(), sparse.csr_array((60, 10**7)), "needs dense rows"),
        (kernels.ChiSquared(), -X, "negative values"),
        (Spectrum(), FRAME, "Name the kernel's `column`"),
        (Spectrum(), [*TEXTS[1:], None], "row 59 of its column has None"),
        (Spectrum(length=16), TEXTS, "the longest text has 15"),
    ],
)
def test_bad_settings_and_cells_are_refused(kernel, x, message):
    with pytest.raises(ValueError, match=message):
        SVC(kernel=kernel).fit(x, Y)
