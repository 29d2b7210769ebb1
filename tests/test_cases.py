"""Inputs that are known to trip up SVM tools, each run from a file as a user would."""

import numpy as np
import pandas as pd
import pytest
from sklearn.svm import SVC

import kernelflow
from tests.support import IRIS_WORKFLOW, command, data, edited_iris, run_yaml

IRIS = data("iris")
TRAIN = pd.DataFrame(
    [row for i in range(10) for row in [(i / 10, 10 + i / 10, "lo"), (10 + i / 10, i / 10, "hi")]],
    columns=["a", "b", "y"],
)
LEARNING = """\
nodes:
  train: {type: csv_reader, settings: {path: train.csv}}
  learn: {type: svm_learner, inputs: {table: train}}
"""
PREDICTING = f"""{LEARNING}\
  new: {{type: csv_reader, settings: {{path: new.csv}}}}
  predict: {{type: predictor, inputs: {{model: learn, table: new}}}}
"""
SCORING = PREDICTING + "  score: {type: scorer, inputs: {table: predict}}\n"


@pytest.fixture
def run(tmp_path):
    """Run a workflow on tables, each of which is saved as NAME.csv."""

    def run(text, overrides=None, **tables):
        for name, table in tables.items():
            pd.DataFrame(table).to_csv(tmp_path / f"{name}.csv", index=False)
        return run_yaml(tmp_path, text, overrides)

    return run


def with_row(table, *cells):
    return pd.concat([table, pd.DataFrame([cells], columns=table.columns)], ignore_index=True)


def output(result, node, port="table"):
    return result[node].outputs[port].to_pandas()


def warnings(result, node):
    return " ".join(result[node].warnings)


@pytest.mark.parametrize(
    ("train", "kernel", "column"),
    [
        (
            {"a": [1, 2], "b": [99999, 99999], "y": ["A", "B"]},
            {"type": "polynomial", "power": 2, "gamma": 0.5, "bias": 0},
            "'b'",
        ),
        (
            IRIS[50:].apply(lambda c: c if c.name == "species" else c * 10_000),
            "linear",
            "'petal_width'",
        ),
    ],
    ids=["two rows", "iris"],
)
def test_a_huge_scale_is_named_and_does_not_hang_the_solver(run, train, kernel, column):
    result = run(LEARNING, {"learn.kernel": kernel}, train=train)
    (advice,) = result["learn"].warnings
    assert column in advice
    assert "Put a Normalizer" in advice
    assert result["learn"].metrics["converged"]
    # The same rows, with a tolerance that rounding puts out of reach.
    result = run(LEARNING, {"learn.kernel": kernel, "learn.tolerance": 1e-14})
    assert not result["learn"].metrics["converged"]
    assert "did not converge" in warnings(result, "learn")


def test_no_iteration_cap_cuts_the_sine_data_short(run):
    result = run(
        """\
        nodes:
          train: {type: data_generator, settings: {shape: sine, rows: 1000}}
          new: {type: data_generator, settings: {shape: sine, rows: 5000, seed: 1}}
          learn: {type: svm_learner, inputs: {table: train}}
          predict: {type: predictor, inputs: {model: learn, table: new}}
          score: {type: scorer, inputs: {table: predict}}
        """
    )
    assert result["learn"].metrics["converged"]
    assert not result["learn"].warnings
    assert result["score"].metrics["accuracy"] > 0.73
    train, new = output(result, "train"), output(result, "predict")
    oracle = SVC(tol=1e-6).fit(train[["x1", "x2"]], train["y"])
    assert (oracle.predict(new[["x1", "x2"]]) == new["Prediction (y)"]).mean() > 0.998


def test_columns_are_matched_by_name(run):
    moved = pd.DataFrame([(10.2, 7.5, 0.2), (0.2, 7.5, 10.2)], columns=["b", "extra", "a"])
    result = run(PREDICTING, train=TRAIN, new=moved)
    assert list(output(result, "predict")["Prediction (y)"]) == ["lo", "hi"]
    with pytest.raises(kernelflow.WorkflowError, match=r"node 'predict'.*no column 'b'"):
        run(PREDICTING, new=moved.drop(columns="b"))


def test_only_a_scorer_needs_the_target(run):
    result = run(PREDICTING, train=TRAIN, new={"a": [0.2], "b": [10.2]})
    assert list(output(result, "predict")["Prediction (y)"]) == ["lo"]
    assert not result["predict"].warnings
    with pytest.raises(
        kernelflow.WorkflowError, match=r"node 'score'.*no column 'y' with the true"
    ):
        run(SCORING)


def test_a_missing_cell_is_counted_at_every_step(run):
    new = pd.DataFrame([(None, 0.2, "hi"), (0.2, 10.2, "lo")], columns=TRAIN.columns)
    result = run(SCORING, train=with_row(TRAIN, 0.5, np.nan, "lo"), new=new)
    assert "Left out 1 row of 21 with a missing cell in 'b' (row 20)" in warnings(result, "learn")
    assert list(output(result, "predict")["Prediction (y)"].fillna("missing")) == ["missing", "lo"]
    scores = result["score"].metrics
    assert (scores["rows"], scores["missing"], scores["accuracy"]) == (1, 1, 1)
    # Alone in its file, the row leaves the reader no value to tell the column's type by.
    alone = run(PREDICTING, new=new[:1])
    assert list(output(alone, "predict")["Prediction (y)"].isna()) == [True]


def test_a_class_of_one_row_is_split_and_named(run):
    result = run(
        """\
        nodes:
          read: {type: csv_reader, settings: {path: rows.csv}}
          split:
            type: partitioner
            inputs: {table: read}
            settings: {fraction: 0.7, sampling: stratified, column: y}
        """,
        rows=with_row(TRAIN, 5, 5, "rare"),
    )
    parts = {port: output(result, "split", port) for port in ("train", "test")}
    assert sorted([*parts["train"].index, *parts["test"].index]) == list(range(21))
    (lacking,) = [port for port, part in parts.items() if "rare" not in set(part["y"])]
    assert f"The {lacking} part has no row of 'rare'" in warnings(result, "split")


def test_whole_numbers_are_classes_and_measurements_are_not(run, tmp_path):
    rows = IRIS.assign(species=np.repeat([10, 1, 2], 50))
    writing = "  write: {type: csv_writer, inputs: {table: predict}, settings: {path: out.csv}}\n"
    result = run(SCORING + writing, {"learn.target": "species"}, train=rows, new=rows)
    assert result["score"].metrics["accuracy"] > 0.95
    written = pd.read_csv(tmp_path / "out.csv", dtype=str)["Prediction (species)"]
    assert set(written) == {"1", "2", "10"}
    matrix = output(result, "score", "confusion_matrix")
    assert list(matrix)[1:] == list(matrix.iloc[:, 0]) == ["1", "2", "10"]
    measured = pd.DataFrame(np.random.default_rng(0).normal(size=(500, 2)), columns=["x", "y"])
    error = run(LEARNING, {"learn.target": "y"}, train=measured)["learn"].error
    assert "500 distinct values" in error
    assert "use the SVR Learner" in error


def test_semicolons_and_decimal_commas_give_the_same_result(examples):
    IRIS.to_csv(examples / "data" / "iris.csv", sep=";", decimal=",", index=False)
    assert "\n5,1;3,5;1,4;0,2;setosa\n" in (examples / "data" / "iris.csv").read_text()
    path = examples / "iris_svm.yaml"
    found, expected = kernelflow.load(path).run(), kernelflow.load(IRIS_WORKFLOW).run()
    for node in ("read", "predict"):
        pd.testing.assert_frame_equal(output(found, node), output(expected, node), check_exact=True)
    assert found["score"].metrics == expected["score"].metrics
    detected = found["read"].metrics
    assert (detected["delimiter"], detected["decimal"]) == ("semicolon", ",")
    assert "semicolon" in command("inspect", path, "read").stdout


@pytest.mark.parametrize("calibrated", [True, False])
def test_the_predicted_class_is_the_most_probable(run, calibrated):
    overrides = {"learn.probabilities": calibrated, "predict.probabilities": True}
    result = run(PREDICTING, overrides, train=IRIS.sample(30, random_state=0), new=IRIS)
    rows = output(result, "predict")
    chances = rows.filter(like="P (species=")
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (chances.idxmax(axis=1) == "P (species=" + rows["Prediction (species)"] + ")").all()
    assert ("uncalibrated" in warnings(result, "predict")) != calibrated


def test_an_infeasible_nu_is_refused_before_training(run, monkeypatch):
    rows = {"x": np.linspace(0, 1, 20), "y": ["A"] * 18 + ["B"] * 2}
    assert run(LEARNING, {"learn.nu": 0.19}, train=rows)["learn"].metrics["converged"]
    monkeypatch.delattr("kernelflow_ml.svm.fitting.train")
    error = run(LEARNING, {"learn.nu": 0.5})["learn"].error
    assert "too large for 'B' and 'A'" in error
    assert "below 0.2," in error


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_the_sign_of_a_model_does_not_depend_on_the_order_of_the_rows(run, order):
    rows = pd.DataFrame({"x": [0, 2], "y": ["neg", "pos"]}).iloc[order]
    result = run(LEARNING, {"learn.kernel": "linear", "learn.overlap_penalty": 1000}, train=rows)
    summary = result["learn"].outputs["model"].describe()
    machine = summary.tables["Machines"].to_pandas().iloc[0]
    assert summary.tables["Weights"].to_pandas()["x"].item() == pytest.approx(1)
    assert [machine["Bias"], machine["Margin width"]] == pytest.approx([-1, 2])
    assert list(output(result, "learn", "support_vectors")["Alpha"]) == pytest.approx([0.5, 0.5])
    assert summary.facts["Positive class"] == "pos"


def test_a_normalizer_neither_clips_nor_refits_new_rows(run):
    result = run(
        """\
        nodes:
          train: {type: csv_reader, settings: {path: train.csv}}
          new: {type: csv_reader, settings: {path: new.csv}}
          normalize: {type: normalizer, inputs: {table: train}, settings: {method: min_max}}
          apply: {type: normalizer_apply, inputs: {model: normalize.model, table: new}}
        """,
        train={"x": [0, 10]},
        new={"x": [20]},
    )
    assert list(output(result, "apply")["x"]) == [2]
    assert not result["apply"].warnings


@pytest.mark.parametrize(
    ("rewiring", "culprit", "cure"),
    [
        (
            [
                ("{table: read}", "{table: normalize}"),
                ("{table: split.train}", "{table: read}"),
                ("{table: normalize.table}", "{table: split.train}"),
                ("table: normalize_test}", "table: split.test}"),
            ],
            "'normalize' saw 45 of the 45 scored rows",
            "behind the Partitioner's train output",
        ),
        (
            [("table: normalize_test}", "table: normalize}")],
            "'learn' saw 105 of the 105 scored rows",
            "predict its test part",
        ),
    ],
    ids=["normalizing before the split", "scoring the training rows"],
)
def test_leakage_runs_but_names_the_node_and_the_cure(examples, rewiring, culprit, cure):
    result = kernelflow.load(edited_iris(examples, *rewiring)).run()
    assert result.ok
    (warning,) = result["score"].warnings
    assert culprit in warning
    assert cure in warning
