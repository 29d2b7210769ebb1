"""The same settings give the same model as `sklearn.svm`, except where the manual says."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import svm
from sklearn.datasets import make_classification
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import laplacian_kernel

import kernelflow_sklearn
from kernelflow_ml.kernels import default_gamma
from kernelflow_sklearn import SVC, SVR, NuSVC, NuSVR, OneClassSVM

NAMES = ["SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM"]
KERNELS = ["linear", "poly", "rbf", "sigmoid", "precomputed", laplacian_kernel]


def classes(rows=120, count=3, **options):
    return make_classification(
        rows, 8, n_informative=6, n_redundant=0, n_classes=count, random_state=0, **options
    )


def dense(values):
    return values.toarray() if sparse.issparse(values) else values


def draw_settings(rng, name, kernel, labels):
    def pick(*choices):
        return choices[rng.integers(len(choices))]

    drawn = {
        "kernel": kernel,
        "tol": 1e-7,
        "C": pick(0.1, 1, 10),
        "nu": pick(0.3, 0.5),
        "epsilon": pick(0, 0.1, 0.5),
        "degree": pick(1, 2, 3),
        "coef0": pick(0, 1),
        "gamma": pick("scale", "auto", 0.05),
        "class_weight": pick(None, "balanced", {labels[0]: 3}) if name == "SVC" else None,
        **pick({}, {"break_ties": True}, {"decision_function_shape": "ovo"}),
    }
    if kernel == "sigmoid":  # Nearly linear, so that there is only one optimum.
        drawn |= {"gamma": 0.002, "coef0": 0}
    known = getattr(svm, name)().get_params()
    return {key: value for key, value in drawn.items() if key in known}


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("kernel", KERNELS, ids=lambda kernel: getattr(kernel, "__name__", kernel))
@pytest.mark.parametrize("name", NAMES)
def test_random_settings_give_scikit_learns_model(name, kernel, seed):
    rng = np.random.default_rng([NAMES.index(name), KERNELS.index(kernel), seed])
    rows, labels = rng.integers(30, 90), np.array(list("dbca"))[: rng.integers(2, 5)]
    codes = rng.permutation(rows) % len(labels)
    # With more features than rows in a class, the coefficients are unique.
    x, new = np.split(rng.normal(0.3, 1, (rows + 25, 100)), [rows])
    x[np.arange(rows), codes] += 3
    y = labels[codes] if "SVC" in name else x[:, 0] + np.sin(x[:, 1])
    settings = draw_settings(rng, name, kernel, labels)
    weights = rng.uniform(0.5, 2, rows) if seed % 2 and settings["gamma"] != "scale" else None
    if kernel == "precomputed":
        x, new = laplacian_kernel(x), laplacian_kernel(new, x)
    elif seed > 1 and not callable(kernel):
        x, new = sparse.csr_array(x), sparse.csr_array(new)
    ours, theirs = (
        getattr(package, name)(**settings).fit(x, y, sample_weight=weights)
        for package in (kernelflow_sklearn, svm)
    )
    fitted = [key for key in dir(theirs) if key.endswith("_") and not key.startswith(("_", "prob"))]
    for key in [key for key in fitted if hasattr(theirs, key)]:
        mine, wanted = getattr(ours, key), getattr(theirs, key)
        if key == "n_support_" and "SVC" not in name:  # On sparse rows, theirs counts the features.
            wanted = np.array([len(theirs.support_)], np.int32)
        assert type(mine) is type(wanted), key
        mine, wanted = np.asarray(dense(mine)), np.asarray(dense(wanted))
        assert (mine.shape, mine.dtype) == (wanted.shape, wanted.dtype), key
        if mine.dtype.kind == "f":
            assert_allclose(mine, wanted, atol=1e-4 * np.abs(wanted).max(initial=1), err_msg=key)
        elif key != "n_iter_":
            assert_array_equal(mine, wanted, err_msg=key)
    for method in ("predict", "decision_function", "score_samples"):
        assert hasattr(ours, method) == hasattr(theirs, method)
        if hasattr(theirs, method):
            mine, wanted = getattr(ours, method)(new), getattr(theirs, method)(new)
            assert mine.dtype == wanted.dtype
            if mine.dtype.kind == "f":
                assert_allclose(mine, wanted, atol=1e-4 * np.abs(wanted).max(initial=1))
            else:
                assert_array_equal(mine, wanted)


@pytest.mark.parametrize("name", NAMES)
def test_the_defaults_agree_on_a_table_for_the_compiled_solver(name):
    x, y = classes(900)
    ours, theirs = (getattr(package, name)().fit(x, y) for package in (kernelflow_sklearn, svm))
    if "SVC" in name:
        ours.decision_function_shape = theirs.decision_function_shape = "ovo"
    method = "predict" if "SVR" in name else "decision_function"
    assert_allclose(getattr(ours, method)(x), getattr(theirs, method)(x), atol=0.01)


@pytest.mark.parametrize("kernel", ["linear", "poly", "rbf", "sigmoid"])
@pytest.mark.parametrize("name", ["SVC", "SVR"])
def test_a_huge_sparse_matrix_stays_sparse(name, kernel):
    rng = np.random.default_rng(0)
    words = sparse.random_array((200, 60), density=0.2, format="csr", rng=rng)
    # Dense, it would take 16 GB.
    x = sparse.csr_array((words.data, words.indices * 150_000, words.indptr), (200, 10**7))
    y = words.toarray()[:, :3].argmax(axis=1)
    settings = {"kernel": kernel, "tol": 1e-6, "gamma": 0.01 if kernel == "sigmoid" else "scale"}
    ours, theirs = (
        getattr(package, name)(**settings).fit(x[:150], y[:150])
        for package in (kernelflow_sklearn, svm)
    )
    method = "predict" if name == "SVR" else "decision_function"
    assert_allclose(getattr(ours, method)(x[150:]), getattr(theirs, method)(x[150:]), atol=1e-3)
    assert sparse.issparse(ours.support_vectors_)


def test_the_sparse_gamma_weighs_rows_as_the_dense_one_does():
    x, weights = classes()[0].clip(0), np.arange(120) % 3
    found = default_gamma(sparse.csr_array(x), weights)
    assert found == pytest.approx(1 / (8 * x.repeat(weights, axis=0).var()))


@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_probabilities_are_scikit_learns_but_for_the_folds(count, class_weight):
    x, y = classes(300, count, weights=[0.7, 0.15][: count - 1], class_sep=1.5)
    settings = {"probability": True, "class_weight": class_weight, "random_state": 0}
    ours, theirs = SVC(**settings).fit(x, y), svm.SVC(**settings).fit(x, y)
    assert np.abs(ours.predict_proba(x) - theirs.predict_proba(x)).mean() < 0.02
    assert (ours.predict(x) == SVC(class_weight=class_weight).fit(x, y).predict(x)).all()
    ours.probA_, ours.probB_ = theirs.probA_, theirs.probB_
    assert_allclose(ours.predict_proba(x), theirs.predict_proba(x), atol=0.005)


def test_a_weight_is_that_many_copies_for_gamma_too():
    (x, y), weights = classes(), np.arange(120) % 3
    ours = SVC(tol=1e-6).fit(x, y, weights)
    theirs = svm.SVC(tol=1e-6).fit(x.repeat(weights, axis=0), y.repeat(weights))
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-4)
    assert_array_equal(x[ours.support_], ours.support_vectors_)


def test_nu_svcs_class_weights_multiply_the_c_that_nu_amounts_to():
    (x, y), class_weight = classes(count=2), {0: 5}
    penalty = np.abs(svm.NuSVC(tol=1e-7).fit(x, y).dual_coef_).max()
    ours = NuSVC(class_weight=class_weight, tol=1e-7).fit(x, y)
    theirs = svm.SVC(C=penalty, class_weight=class_weight, tol=1e-7).fit(x, y)
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-4)


def test_a_class_without_weight_is_left_out_with_a_warning():
    x, y = classes()
    with pytest.warns(UserWarning, match=r"left out: \[0\]"):
        ours = SVC(tol=1e-6).fit(x, y, y > 0)
    theirs = svm.SVC(tol=1e-6).fit(x[y > 0], y[y > 0])
    assert_array_equal(ours.classes_, [1, 2])
    assert_allclose(ours.decision_function(x), theirs.decision_function(x), atol=1e-4)


def test_negative_weights_and_a_lopsided_matrix_are_warned_of():
    x, y = classes()
    with pytest.warns(UserWarning, match="Negative weights count as 0: 1 of 120"):
        SVR().fit(x, y, np.arange(120) - 1)
    matrix = laplacian_kernel(x) + np.tri(120) / 100
    with pytest.warns(UserWarning, match="not symmetric"):
        ours = SVR(kernel="precomputed", tol=1e-6).fit(matrix, y)
    theirs = svm.SVR(kernel="precomputed", tol=1e-6).fit((matrix + matrix.T) / 2, y)
    assert_allclose(ours.predict(matrix), theirs.predict(matrix), atol=1e-4)


@pytest.mark.parametrize("rows", [120, 900])
@pytest.mark.parametrize("kind", [SVC, NuSVC, SVR, NuSVR, OneClassSVM])
def test_max_iter_stops_the_solver_with_a_warning(kind, rows):
    x, y = classes(rows)
    with pytest.warns(ConvergenceWarning, match=r"max_iter=5\)"):
        stopped = kind(max_iter=5).fit(x, y)
    finished = kind(max_iter=10**6).fit(x, y)
    assert (stopped.fit_status_, finished.fit_status_) == (1, 0)
    assert np.all(stopped.n_iter_ == 5 if rows == 120 else stopped.n_iter_ < finished.n_iter_)
    assert np.isfinite(stopped.predict(x)).all()


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (SVC(C=0), "'C' parameter of SVC must be a number above 0. Got 0"),
        (SVC(kernel="gauss"), "'precomputed', or a callable"),
        (SVR(gamma=-1), "'gamma' parameter"),
        (SVC(class_weight={0: -1}), "numbers of 0 or more"),
        (SVC(C=np.inf, kernel="linear"), "hard margin, but the classes . and . overlap"),
        (SVR(C=np.inf, kernel="linear"), "a tube that holds every row"),
        (NuSVR(C=np.inf), "finite"),
        (NuSVC(nu=0.01, kernel="linear"), "no width"),
        (SVC(kernel=lambda x, z: x), r"the shape \(120, 120\), not \(120, 8\)"),
    ],
)
def test_what_has_no_answer_is_refused(estimator, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(*classes())
