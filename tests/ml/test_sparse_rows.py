"""Sparse rows give the models that their dense copies do, and stay sparse."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from kernelflow_ml.arrays import row_ranks
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Hypertangent, Linear, Polynomial, Rbf, default_gamma
from kernelflow_ml.svm import fit_classifier, fit_one_class, fit_regressor
from tests.ml import reference
from tests.ml.reference import LARGE, SMALL, TOLERANCE

KERNELS = [Linear(), Polynomial(1, 2, 0.5), Polynomial(2, 1, 0.3), Rbf(0.2), Hypertangent(0.02, 0)]


def holey(rows, count=2):
    x, codes = reference.classes(rows, count, features=12)
    return np.where(abs(x) > 1, x, 0), codes


def spread_out(x, columns=10**7):
    x = sparse.csr_array(x)
    return sparse.csr_array((x.data, x.indices * (columns // 12), x.indptr), (x.shape[0], columns))


@pytest.mark.parametrize("rows", [SMALL, LARGE])
@pytest.mark.parametrize("kernel", KERNELS)
def test_a_classifier_is_optimal_and_decides_by_its_formula(rows, kernel):
    x, codes = holey(rows)
    fit = fit_classifier(sparse.csr_array(x), codes, kernel)
    machines, beta = fit.model.machines, reference.coefficients(fit, rows)
    matrix = reference.gram(kernel, x, x)
    assert isinstance(machines.vectors, sparse.csr_array)
    assert reference.classifier_gap(matrix, beta, codes, 1.0) <= TOLERANCE
    for new in (x, sparse.csr_array(x)):
        assert machines.decide(new)[:, 0] == pytest.approx(matrix @ beta + machines.biases)


@pytest.mark.parametrize("kernel", [Linear(), Rbf(0.2)])
def test_every_kind_of_fit_is_the_dense_one(kernel):
    x, codes = holey(SMALL, 3)

    def outcomes(rows):
        options = {"kernel": kernel, "tolerance": 1e-8}
        classifier = fit_classifier(rows, codes, probabilities=True, **options).model
        yield classifier.predict(sparse.csr_array(x), probabilities=True).probabilities
        yield fit_regressor(rows, x[:, 0] + codes, **options).model.decide(rows)
        yield fit_one_class(abs(rows), **options).model.decide(rows)

    for found, wanted in zip(outcomes(sparse.csr_array(x)), outcomes(x), strict=True):
        assert found == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize("kernel", [Linear(), Rbf(0.2)])
def test_ten_million_columns_cost_less_than_two_dense_rows(kernel):
    x, codes = holey(SMALL, 4)
    wide, dense = spread_out(x), fit_classifier(x, codes, kernel, tolerance=1e-8).model
    tracemalloc.start()
    found = fit_classifier(wide, codes, kernel, tolerance=1e-8).model.predict(wide, scores=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * 8 * wide.shape[1]
    assert found.scores == pytest.approx(dense.predict(x, scores=True).scores, abs=1e-5)


def test_newtons_method_rescues_unscaled_sparse_columns():
    x, codes = reference.table("spam", "type")
    fit = fit_classifier(sparse.csr_array(x), codes, Linear())
    assert fit.converged
    assert fit.objective == pytest.approx(882.648, abs=0.01)


def test_close_rows_far_from_zero_keep_their_distance():
    x = holey(20)[0] + np.eye(12)[0] * 1e8
    rows = sparse.csr_array(x)
    assert Rbf(0.2)(rows, rows) == pytest.approx(reference.gram(Rbf(0.2), x, x))


def test_ranks_and_gamma_ignore_how_a_row_is_stored():
    random = np.random.default_rng(0)
    places = np.arange(0, 1500, 3), random.integers(0, 4, 1497)
    untidy = sparse.csr_array((random.integers(-2, 3, 1497) / 2, places[1], places[0]), (499, 4))
    x = untidy.toarray()
    assert (row_ranks(untidy) == np.unique(x, axis=0, return_inverse=True)[1]).all()
    assert default_gamma(untidy) == pytest.approx(1 / (4 * x.var()))
    assert untidy.nnz == 1497


@pytest.mark.parametrize("kernel", [Linear(), Rbf(1)])
def test_rows_without_values_give_the_larger_class(kernel):
    nothing = sparse.csr_array((LARGE, 5))
    model = fit_classifier(nothing, (np.arange(LARGE) > 99).astype(int), kernel).model
    assert model.predict(nothing).codes.all()


def test_other_kernels_and_missing_values_are_refused():
    class Other(Rbf):
        pass

    x, codes = holey(20)
    with pytest.raises(FitError, match="cannot take sparse rows"):
        fit_classifier(sparse.csr_array(x), codes, Other(1))
    x[3, 3] = np.nan
    with pytest.raises(FitError, match="missing"):
        fit_classifier(sparse.csr_array(x), codes, Linear())
