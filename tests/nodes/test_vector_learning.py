"""Learning from a vector column gives what its dimensions would give as numeric columns."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from kernelflow.extend import FileError, NodeError
from kernelflow.extend.provisional import VectorArray
from kernelflow.model_file import read_model, write_model
from tests.support import command, memory_cap, run_node

NAMES = list("abcdefgh")
X = sparse.random_array((60, 8), density=0.5, rng=1).toarray()
DENSE = pd.DataFrame(X, columns=NAMES).assign(
    Size=np.linspace(0, 1, 60),
    y=X[:, 0] - X[:, 1] + X[:, 2] ** 2,
    kind=np.array(["p", "q", "r"])[X[:, :3].argmax(axis=1)],
)
SPARSE = DENSE.drop(columns=NAMES).assign(bag=VectorArray(X, NAMES))
EXACT = {"tolerance": 1e-8}
LEARNERS = [
    ("svm_learner", {"target": "kind", "kernel": "linear", **EXACT}),
    ("svm_learner", {"target": "kind", "kernel": "polynomial", **EXACT}),
    ("svm_learner", {"target": "kind", "probabilities": True, **EXACT}),
    ("svr_learner", {"target": "y", "kernel": "linear", **EXACT}),
    ("svr_learner", {"target": "y", "nu": 0.5, **EXACT}),
    ("svr_learner", {"target": "y", "landmarks": 45, **EXACT}),
    ("one_class_svm", EXACT),
    ("perceptron_learner", {"target": "kind"}),
    ("perceptron_learner", {"target": "kind", "kernel": "linear", "max_epochs": 3}),
    ("kernel_logistic_regression", {"target": "kind"}),
    ("kernel_ridge_regression", {"target": "y"}),
    ("kernel_ridge_regression", {"target": "y", "kernel": "linear", "deviation": True}),
    ("kernel_nearest_neighbours", {"target": "kind"}),
    ("kernel_nearest_neighbours", {"target": "kind", "kernel": "polynomial"}),
    ("kernel_pca", {}),
    ("kernel_k_medoids", {}),
]


def answers(model, rows):
    wanted = {
        name: getattr(model.spec, f"has_{name}") for name in ("decision_values", "probabilities")
    }
    return run_node("predictor", wanted, model=model, table=rows).table.iloc[:, rows.shape[1] :]


@pytest.mark.parametrize(("learner", "settings"), LEARNERS)
def test_a_model_is_that_of_the_dense_columns_also_after_a_file(tmp_path, learner, settings):
    dense = run_node(learner, settings | {"features": ["Size", *NAMES]}, table=DENSE[:45]).model
    own = run_node(learner, settings | {"features": ["Size", "bag"]}, table=SPARSE[:45]).model
    write_model(own, tmp_path / "model")
    for model in (own, read_model(tmp_path / "model")):
        pd.testing.assert_frame_equal(answers(model, SPARSE), answers(dense, DENSE), atol=1e-5)
        assert model.describe().facts["Dimensions"] == "8"


@pytest.mark.parametrize("kernel", ["linear", {"type": "rbf", "gamma": 0.7}])
def test_dimensions_are_matched_by_name_and_an_absent_one_is_zero(kernel):
    settings = {"target": "y", "kernel": kernel, **EXACT}
    train = SPARSE[["y"]].assign(bag=VectorArray(X[:, :6], NAMES[:6]))
    test = pd.DataFrame({"bag": VectorArray(X[:, :0:-1], NAMES[:0:-1])})
    own = run_node("svr_learner", settings, table=train).model
    dense = run_node("svr_learner", settings, table=DENSE[[*NAMES, "y"]].assign(g=0, h=0)).model
    pd.testing.assert_frame_equal(answers(own, test), answers(dense, DENSE.assign(a=0)), atol=1e-6)


def test_the_gram_matrix_is_that_of_the_dense_columns():
    found, expected = (run_node("gram_matrix", table=rows).table for rows in (SPARSE, DENSE))
    pd.testing.assert_frame_equal(found, expected, atol=1e-12)


def test_weights_are_named_by_their_dimensions():
    settings = {"target": "kind", "kernel": "linear", **EXACT}
    found = run_node("svm_learner", settings, table=SPARSE.drop(columns="y")).weights
    expected = run_node("svm_learner", settings, table=DENSE.drop(columns="y")).weights
    assert found["machine"].tolist() == expected["machine"].tolist()
    assert found["weight"][1:9].abs().is_monotonic_decreasing
    expected["feature"] = expected["feature"].replace({name: f"bag: {name}" for name in NAMES})
    tables = (one.set_index(["machine", "feature"]).sort_index() for one in (found, expected))
    pd.testing.assert_frame_equal(*tables, atol=1e-6)
    alone = run_node("svm_learner", settings, table=SPARSE[["bag", "kind"]]).weights
    assert set(alone["feature"]) == set(NAMES)


def test_a_missing_vector_is_neither_learnt_from_nor_predicted():
    rows = SPARSE[["bag", "kind"]].assign(bag=SPARSE["bag"].mask(SPARSE.index == 3))
    learnt = run_node("svm_learner", table=rows)
    assert "Left out 1 row of 60 with a missing cell in 'bag'" in learnt.warnings
    assert np.flatnonzero(answers(learnt.model, rows)["Prediction (kind)"].isna()).tolist() == [3]


def test_large_numbers_beside_vectors_are_warned_of():
    found = run_node("svm_learner", table=SPARSE.assign(Size=100 * SPARSE["Size"]))
    assert "'Size' are far larger than the vectors of 'bag'" in found.warnings


@pytest.mark.parametrize("value", [np.inf, np.nan, 1e200])
def test_a_value_that_cannot_be_computed_with_is_refused(value):
    rows = SPARSE.assign(bag=VectorArray(np.where(np.arange(60)[:, None] == 7, value, X), NAMES))
    with pytest.raises(NodeError, match=r"Column 'bag' is .* in row 7"):
        run_node("svm_learner", table=rows)


@pytest.mark.parametrize(
    "kernel",
    ["matern", "chi_squared", {"type": "sum", "parts": ["linear"]}, {"type": "multiple"}],
)
def test_other_kernels_refuse_vectors(kernel):
    with pytest.raises(NodeError, match="'bag' holds vectors, which this kernel cannot take"):
        run_node("svm_learner", {"kernel": kernel}, table=SPARSE)


def test_nodes_that_take_such_a_model_work_or_say_why_not(tmp_path):
    model = run_node("svr_learner", {"target": "y"}, table=SPARSE).model
    given = {"model": model, "table": SPARSE}
    assert run_node("permutation_importance", **given).table["feature"].tolist() == ["bag", "Size"]
    assert len(run_node("partial_dependence", {"features": ["Size"]}, **given).table) == 20
    alone = run_node("svr_learner", {"target": "y", "features": ["bag"]}, table=SPARSE).model
    assert run_node("svr_tube", model=alone, table=SPARSE).metrics["x"] == "Prediction (y)"
    for type_name, settings in (("partial_dependence", {}), ("svr_tube", {"x": "Size"})):
        with pytest.raises(NodeError, match=r"'bag'.* cannot be laid along an axis"):
            run_node(type_name, settings, **given)
    with pytest.raises(NodeError, match="vectors of 'bag', and PMML takes one number"):
        run_node("pmml_writer", {"path": tmp_path / "m.pmml"}, model=model)
    rows = SPARSE[SPARSE["kind"] != "r"]
    given = {"model": run_node("svm_learner", table=rows).model, "table": rows}
    assert len(run_node("loss_plot", **given).table) == len(rows)
    with pytest.raises(NodeError, match=r"'bag'.* cannot be laid along an axis"):
        run_node("decision_boundary", **given)


@pytest.mark.parametrize(
    "damage",
    [
        {"sparse.0.places": lambda old: old + 1},
        {"sparse.0.starts": lambda old: old[::-1]},
        {"sparse.0.values": lambda old: old * np.nan},
        {"sparse.0.dimensions": lambda old: old * 0 + 97},
        {"sparse.0.dimensions": lambda old: old + 128},
        {"sparse.0.dimensions_starts": lambda old: old[[0, 5, 1, 2, 3, 4, 6, 7, 8]]},
        {"sparse": lambda _: ["other"]},
        {"kernel": lambda old: {"type": "chi_squared", "gamma": 1.0, "columns": old["columns"]}},
    ],
)
def test_a_damaged_model_is_refused(damage):
    model = run_node("svm_learner", table=SPARSE).model
    state = model.to_state()
    with pytest.raises(ValueError, match=r"fit together|no sense|UTF8|[Oo]ffset"):
        model.from_state(state | {key: change(state[key]) for key, change in damage.items()})


def test_libsvm_files_are_read_and_written_as_scikit_learn_does(tmp_path):
    dump_svmlight_file(X, DENSE["y"], str(tmp_path / "in.svm"), zero_based=False)
    rows = run_node("libsvm_reader", {"path": tmp_path / "in.svm", "vector": True}).table
    assert rows["x"].array.dimensions.tolist() == [f"x{n}" for n in range(1, 9)]
    np.testing.assert_allclose(rows["x"].array.matrix.toarray(), X, rtol=1e-15)
    run_node("libsvm_writer", {"path": tmp_path / "out.svm", "target": "y"}, table=SPARSE)
    x, y = load_svmlight_file(tmp_path / "out.svm", zero_based=False)
    np.testing.assert_equal(
        (x.toarray(), y), (DENSE[["Size", *NAMES]].to_numpy(), DENSE["y"].array)
    )


def test_hashed_features_keep_their_numbers_and_take_no_room(tmp_path):
    lines = ["1 7:1 4000000000:2", "-1 3:1.5", "1 4000000000:1", "-1 3:1 90000000:1", "-1"]
    (tmp_path / "a.svm").write_text("\n".join(lines[:3]))
    (tmp_path / "b.svm").write_text("\n".join(lines[3:]))
    with pytest.raises(FileError, match="set 'vector: true'"):
        run_node("libsvm_reader", {"path": tmp_path / "a.svm"})
    with memory_cap():
        read = run_node("libsvm_reader", {"path": tmp_path / "*.svm", "vector": True})
        rows = read.outputs["table"]
        separating = {"target": "label", "kernel": "linear", "overlap_penalty": 100}
        found = run_node("svm_learner", separating, table=rows)
    assert found.weights["feature"][0] == "x4000000000"
    write_model(found.model, tmp_path / "model")
    done = command("predict", tmp_path / "model", tmp_path / "a.svm", "-o", tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv")["Prediction (label)"].tolist() == [1, -1, 1], done
    run_node("libsvm_writer", {"path": tmp_path / "out.libsvm"}, table=rows)
    assert (tmp_path / "out.libsvm").read_text().splitlines() == lines
