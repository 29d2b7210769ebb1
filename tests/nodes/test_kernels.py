"""Each kernel against scikit-learn or its definition, and with every learner."""

import io
import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import norm
from sklearn.gaussian_process.kernels import Matern
from sklearn.metrics.pairwise import chi2_kernel, rbf_kernel
from sklearn.mixture import GaussianMixture
from sklearn.svm import SVC

from kernelflow import NodeError
from kernelflow.model_file import dump_model, load_model
from kernelflow.registry import node_class
from kernelflow.settings.description import describe_settings
from kernelflow_nodes.kernels.graphs import parse_edges, parse_labels
from tests.nodes.learning import (
    KERNELS,
    MERCER,
    ROWS,
    SPECTRUM,
    every_kernel,
    every_learner,
    mixed_rows,
    rows_for,
)
from tests.support import run_node

X = ROWS[["a", "b"]]


def gram(kernel, table, **more):
    return run_node("gram_matrix", {"kernel": kernel, **more}, table=table).table.to_numpy()


def texts(*values):
    return pd.DataFrame({"text": values})


@pytest.mark.parametrize("nu", [0.2, 0.5, 1, 1.5, 2.5, 7.3, 49, 55])
def test_matern_agrees_with_scikit_learn(nu):
    found = gram({"type": "matern", "nu": nu, "rho": 0.7, "variance": 2}, X)
    np.testing.assert_allclose(found, 2 * Matern(0.7, nu=nu)(X), atol=1e-7)


def test_a_very_smooth_matern_is_the_rbf():
    np.testing.assert_allclose(gram({"type": "matern", "nu": 1e9}, X), rbf_kernel(X, gamma=0.5))


def test_the_histogram_kernels():
    bins = pd.DataFrame(np.random.default_rng(1).poisson(1, (9, 4)), columns=list("pqrs"))
    x = bins.to_numpy(dtype=float, copy=True)
    found = gram({"type": "chi_squared", "gamma": 0.3}, bins)
    np.testing.assert_allclose(found, chi2_kernel(x, gamma=0.3))
    np.testing.assert_allclose(
        gram("histogram_intersection", bins), np.minimum(x[:, None], x).sum(2)
    )
    with pytest.raises(NodeError, match="'p' is negative in row 0"):
        gram("chi_squared", bins - 9)


@pytest.mark.parametrize("normalize", [False, True])
@pytest.mark.parametrize("length", [1, 2, 3])
def test_the_string_kernels_count_as_defined(length, normalize):
    words = ["cart", "carat", "banana", "ca", "tractατ"]

    def expected(weight):
        features = [Counter() for _ in words]
        for word, own in zip(words, features, strict=True):
            for places in itertools.combinations(range(len(word)), length):
                own["".join(word[p] for p in places)] += weight(places[-1] - places[0] + 1)
        x = pd.DataFrame(features).fillna(0).to_numpy(dtype=float)
        x = x / np.maximum(np.linalg.norm(x, axis=1, keepdims=True), 1e-300) if normalize else x
        return x @ x.T

    both = {"length": length, "normalize": normalize}
    found = gram({"type": "spectrum", **both}, texts(*words))
    np.testing.assert_allclose(found, expected(lambda span: span == length))
    found = gram({"type": "subsequence", "decay": 0.6, **both}, texts(*words))
    np.testing.assert_allclose(found, expected(lambda span: 0.6**span))


def test_letter_case_counts_only_on_request():
    assert gram("spectrum", texts("acgt", "ACGT"))[0, 1] == pytest.approx(1)
    assert gram({"type": "spectrum", "match_case": True}, texts("acgt", "ACGT"))[0, 1] == 0


def gradients(log_likelihoods, parameters):
    steps = 1e-5 * np.eye(len(parameters))
    differences = [log_likelihoods(parameters + s) - log_likelihoods(parameters - s) for s in steps]
    return np.array(differences).T / 2e-5


def test_the_fisher_kernel_of_a_mixture_is_as_defined():
    settings = {"kernel": "fisher_mixture", "target": "class", "features": ["a", "b"]}
    learnt = run_node("kernel_nearest_neighbours", settings, table=ROWS).model.basis.learnt
    oracle = GaussianMixture(2, covariance_type="diag", random_state=0).fit(X)
    np.testing.assert_allclose(np.sort(learnt["means"], 0), np.sort(oracle.means_, 0), atol=0.01)

    def log_likelihoods(flat):
        weights, (means, deviations) = [flat[0], 1 - flat[0]], flat[1:].reshape(2, 2, 2)
        return np.log(norm.pdf(X.to_numpy()[:, None], means, deviations).prod(2) @ weights)

    fitted = [learnt["weights"][:1], learnt["means"].ravel(), learnt["variances"].ravel() ** 0.5]
    g = gradients(log_likelihoods, np.concatenate(fitted))
    expected = g @ np.linalg.inv(g.T @ g / len(g)) @ g.T
    np.testing.assert_allclose(gram("fisher_mixture", X), expected, atol=1e-5)


def test_the_fisher_kernel_of_a_chain_is_as_defined():
    counts = np.zeros((len(ROWS), 4, 4))
    for own, text in zip(counts, ROWS["dna"], strict=True):
        for before, after in itertools.pairwise(map("acgt".index, text)):
            own[before, after] += 1
    chances = (counts.sum(0) + 1) / (counts.sum((0, 2))[:, None] + 4)
    # By the first three chances of each context, the fourth being what they leave.
    g = counts[..., :3] / chances[:, :3] - counts[..., 3:] / chances[:, 3:]
    expected = sum(
        g[:, c] @ np.linalg.inv(visits * (np.diag(1 / p[:3]) + 1 / p[3])) @ g[:, c].T
        for c, (p, visits) in enumerate(zip(chances, counts.sum(2).mean(0), strict=True))
    )
    np.testing.assert_allclose(gram("fisher_markov", ROWS[["dna"]]), expected, atol=1e-9)


def test_weisfeiler_lehman_agrees_with_networkx():
    def patterns(edges, atoms):
        graph = nx.Graph(edge.split("-") for edge in edges.split())
        labels = dict(atom.split(":") for atom in atoms.split())
        nx.set_node_attributes(graph, labels, "atom")
        hashes = nx.weisfeiler_lehman_subgraph_hashes(graph, node_attr="atom", iterations=2)
        return Counter([*labels.values(), *itertools.chain(*hashes.values())])

    x = pd.DataFrame(map(patterns, ROWS["edges"], ROWS["atoms"])).fillna(0).to_numpy()
    kernel = {"type": "weisfeiler_lehman", "labels": "atoms", "iterations": 2, "normalize": False}
    np.testing.assert_array_equal(gram(kernel, ROWS[["edges", "atoms"]]), x @ x.T)


def test_a_graph_may_be_spelt_in_several_ways():
    spellings = texts("1-2 2-3 2-4", "a - b, c - b; b - d", "1-2-3 4-2 2-1")
    np.testing.assert_allclose(gram("weisfeiler_lehman", spellings), 1)


@pytest.mark.parametrize(
    ("edges", "atoms", "words"),
    [
        ("(1,2)", "1:C", r"row 0 of 'edges', '\(1' is no edge"),
        ("1,2;2,3", "1:C", "several nodes, but no edge"),
        ("1-2", "1:C", "row 0 of 'atoms', there is no label for '2'"),
        ("1-2", "C O", "'C' is no label"),
        ("1-2", "1:C 2:C 1:O", "two labels"),
    ],
)
def test_a_badly_written_graph_is_named(edges, atoms, words):
    table = pd.DataFrame({"edges": [edges], "atoms": [atoms]})
    with pytest.raises(NodeError, match=words):
        gram({"type": "weisfeiler_lehman", "labels": "atoms"}, table)


NODES = st.sampled_from(["1", "2", "10", "a", "b.1", "x_y", "é"])
SPACES = st.sampled_from(["", " ", "\t ", "\n"])


@given(st.lists(st.tuples(NODES, NODES), min_size=1, max_size=8), st.data())
def test_any_spelling_of_any_graph_reads_as_that_graph(edges, data):
    def spelt(pairs, joints):
        def sign(signs):
            return data.draw(SPACES) + data.draw(st.sampled_from(signs)) + data.draw(SPACES)

        return "".join(f"{one}{sign(joints)}{other}{sign(' ,;')}" for one, other in pairs)

    graph = nx.Graph(edges)
    assert parse_edges(spelt(edges, "-–")) == {node: set(graph[node]) for node in graph}
    labels = dict(edges)
    assert parse_labels(spelt(labels.items(), ":=")) == labels


@given(
    st.lists(st.text("12a-–:=,; \n(é", max_size=12) | st.text(max_size=6), min_size=2, max_size=2)
)
def test_any_text_is_a_graph_or_is_refused_with_its_row(cells):
    table = pd.DataFrame([cells], columns=["edges", "atoms"])
    try:
        said = str(gram({"type": "weisfeiler_lehman", "labels": "atoms"}, table).round(9).item())
    except NodeError as error:
        said = str(error)
    assert said in ("0.0", "1.0") or said.startswith("In row 0 of")


def test_a_long_run_of_spaces_is_read_in_one_pass():
    assert parse_edges("a-b" + " " * 900_000 + "b-c")["b"] == {"a", "c"}


@pytest.mark.parametrize("kernel", ["spectrum", "subsequence", "fisher_markov"])
@given(st.lists(st.text(max_size=8), min_size=1, max_size=4))
@settings(max_examples=20)
def test_any_texts_give_a_valid_gram_matrix(kernel, words):
    result = run_node("gram_matrix", {"kernel": kernel}, table=texts("acgt", *words))
    assert np.isfinite(result.table).all(axis=None)
    assert result.metrics["positive_semidefinite"]


def test_each_part_reads_its_own_columns():
    by_a = {"type": "rbf", "gamma": 2, "columns": ["a"]}
    both = {"type": "product", "parts": [SPECTRUM, {"type": "linear", "columns": ["b"]}]}
    found = gram(
        {"type": "sum", "parts": [by_a, {"type": "multiple", "factor": 3, "kernel": both}]}, ROWS
    )
    expected = rbf_kernel(X[["a"]], gamma=2) + 3 * gram(SPECTRUM, ROWS) * np.outer(X["b"], X["b"])
    np.testing.assert_allclose(found, expected)


COMPOSED = st.recursive(
    st.sampled_from(MERCER),
    lambda inner: (
        st.fixed_dictionaries(
            {
                "type": st.sampled_from(["sum", "product"]),
                "parts": st.lists(inner, min_size=2, max_size=3),
            }
        )
        | st.fixed_dictionaries(
            {"type": st.just("multiple"), "factor": st.floats(0.01, 100), "kernel": inner}
        )
    ),
    max_leaves=5,
)


def assert_mercer(kernel, seed):
    result = run_node("gram_matrix", {"kernel": kernel}, table=mixed_rows(15, seed))
    eigenvalues = np.linalg.eigvalsh(result.table)
    assert eigenvalues[0] >= -1e-12 * eigenvalues[-1]
    assert result.metrics["positive_semidefinite"]


@pytest.mark.parametrize("kernel", MERCER, ids=lambda kernel: kernel["type"])
@given(seed=st.integers(0, 10**6))
@settings(max_examples=4)
def test_a_mercer_kernel_is_positive_semidefinite(kernel, seed):
    assert_mercer(kernel, seed)


@given(COMPOSED, st.integers(0, 10**6))
@settings(max_examples=40)
def test_so_is_any_composition_of_them(kernel, seed):
    assert_mercer(kernel, seed)


def test_a_precomputed_matrix_works_as_in_scikit_learn():
    values = rbf_kernel(X, X[:30], gamma=3)
    table = pd.DataFrame(values).add_prefix("to ").assign(y=ROWS["class"])
    shuffled = table[:30].sample(frac=1, random_state=0)
    model = run_node(
        "svm_learner", {"kernel": "precomputed", "tolerance": 1e-6}, table=shuffled
    ).model
    new = table[30:].reset_index(drop=True)
    found = run_node("predictor", {"decision_values": True}, model=model, table=new).table
    oracle = SVC(kernel="precomputed", tol=1e-6).fit(values[:30], ROWS["class"][:30])
    np.testing.assert_allclose(
        found["Decision (y=yes)"], oracle.decision_function(values[30:]), atol=1e-4
    )
    with pytest.raises(NodeError, match="not symmetric"):
        run_node("svm_learner", {"kernel": "precomputed"}, table=shuffled.reset_index(drop=True))
    with pytest.raises(NodeError, match="Row 30 has no column of its own"):
        run_node("svm_learner", {"kernel": "precomputed"}, table=table)


NEED_MERCER = ("kernel_logistic_regression", "kernel_nearest_neighbours", "kernel_k_medoids")


def test_no_kernel_is_left_out_of_these_tests():
    choices = describe_settings(node_class("svm_learner"))["kernel"].choices
    assert {kernel["type"] for kernel in KERNELS} == set(choices)


@every_kernel
@every_learner
def test_every_kernel_works_with_every_learner_and_survives_a_file(learner, own, kernel):
    table, settings = rows_for(kernel, own)
    train, test = table[10:], table[:10]
    if kernel["type"] == "hypertangent" and learner in NEED_MERCER:
        with pytest.raises(NodeError, match="not positive semi-definite, so"):
            run_node(learner, settings, table=train)
        return
    model, file = run_node(learner, settings, table=train).model, io.BytesIO()
    dump_model(model, file)
    loaded = load_model(file, "model")
    assert loaded.spec == model.spec
    assert loaded.describe().facts == model.describe().facts
    found = run_node("predictor", model=model, table=test).table.iloc[:, -1]
    # A row's result must not depend on which other rows are predicted with it.
    again = run_node("predictor", model=loaded, table=table[:5]).table.iloc[:, -1]
    pd.testing.assert_series_equal(again, found[:5], atol=1e-9)
    if own.get("target") == "class":
        assert (found == test["class"]).mean() >= 0.8
    elif own.get("target") == "count":
        assert np.corrcoef(found, test["count"])[0, 1] > 0.6


def test_a_row_without_its_sequence_is_left_out_and_gets_no_prediction():
    table = ROWS[["dna", "class"]].copy()
    table.loc[3, "dna"] = None
    learnt = run_node("svm_learner", {"kernel": "spectrum"}, table=table)
    assert learnt.warnings.startswith("Left out 1 row of 40 with a missing cell in 'dna'")
    found = run_node("predictor", model=learnt.model, table=table).table["Prediction (class)"]
    assert list(np.flatnonzero(found.isna())) == [3]


def test_features_that_the_kernel_does_not_read_get_a_warning():
    learnt = run_node("svm_learner", {"kernel": SPECTRUM, "features": ["a"]}, table=ROWS)
    assert "not read by this kernel: 'a'" in learnt.warnings
    assert learnt.model.spec.features == ("dna",)
