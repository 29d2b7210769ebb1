"""One model from raw rows to predictions."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from kernelflow import NodeError
from kernelflow.model_file import read_model, write_model
from tests.modelling.studies import (
    PENGUINS,
    PREPARATION,
    SVM,
    blobs,
    frame_of,
    predicting,
    ran,
    warnings_of,
)
from tests.support import rewrite, run_node

ROWS, NEW = blobs(), blobs(30, seed=1)
CLASSES = {"target": "y", "features": ["x", "z"]}
NUMBERS = {
    "target": "price",
    "features": ["x", "z"],
    "tolerance": 1e-7,
    "kernel": {"type": "rbf", "gamma": 1},
}


@pytest.fixture(scope="module")
def penguins(tmp_path_factory):
    """The pipeline beside the same steps applied one by one."""
    nodes = (
        PREPARATION
        | SVM
        | predicting(decision_values=True)
        | {
            "a": ("apply", {"model": "fill.model", "table": "new"}),
            "b": ("apply", {"model": "encode.model", "table": "a"}),
            "c": ("apply", {"model": "scale.model", "table": "b"}),
            "by_hand": ("predictor", {"model": "svm", "table": "c"}, {"decision_values": True}),
            "save": ("model_writer", {"model": "whole"}, {"path": "whole.kfmodel"}),
            "save_bare": ("model_writer", {"model": "svm"}, {"path": "bare.kfmodel"}),
        }
    )
    folder = tmp_path_factory.mktemp("penguins")
    return folder, ran(folder, nodes, read=PENGUINS.iloc[::2], new=PENGUINS.iloc[1::2])


def test_it_gives_the_rows_as_they_came_with_the_predictions_of_the_steps_by_hand(penguins):
    _, run = penguins
    found, by_hand = frame_of(run, "predict"), frame_of(run, "by_hand")
    assert found["bill_length_mm"].hasnans
    pd.testing.assert_frame_equal(found.iloc[:, :-4], frame_of(run, "new"))
    pd.testing.assert_frame_equal(found.iloc[:, -4:], by_hand.iloc[:, -4:], check_exact=True)
    assert [name for name in run if run[name].warnings] == ["save_bare"]


def test_its_file_scores_rows_in_another_order_with_other_columns_and_no_target(penguins):
    folder, run = penguins
    rows = frame_of(run, "new").drop(columns="species").iloc[:, ::-1].assign(note="x", extra=7)
    scored = run_node("predictor", model=read_model(folder / "whole.kfmodel"), table=rows)
    assert scored.table.iloc[:, -1].equals(frame_of(run, "predict")["Prediction (species)"])
    assert not scored.warnings


def test_it_lists_its_steps(penguins):
    steps = penguins[1]["whole"].outputs["model"].describe().tables["Steps"].to_pandas()
    assert steps["Node"].tolist() == ["fill", "encode", "scale", "svm"]
    assert steps["Kind"].tolist() == [
        "Missing Value",
        "One to Many",
        "Normalizer",
        "SVM classifier",
    ]


def test_a_model_saved_without_its_preparation_is_warned_of(penguins):
    assert "without its preparation (Missing Value, Normalizer, One to Many)" in warnings_of(
        penguins[1], "save_bare"
    )


def test_a_lacking_raw_column_is_named(penguins):
    model = penguins[1]["whole"].outputs["model"]
    with pytest.raises(NodeError, match="no column 'island'"):
        run_node("predictor", model=model, table=PENGUINS.drop(columns="island"))


def test_raw_rows_for_the_bare_model_are_pointed_to_a_pipeline(penguins):
    with pytest.raises(NodeError, match="take the model through a Pipeline"):
        run_node("predictor", model=penguins[1]["svm"].outputs["model"], table=PENGUINS)


@pytest.mark.parametrize(
    ("model", "rows", "words"),
    [
        ("svm", "filled", "have not been through a normalizer"),
        ("svm", "only_scaled", "went through a Missing Value, which these rows have skipped"),
        ("svm", "refitted", "another fit of the Normalizer"),
        ("svm", "twice", "through a Normalizer more often"),
        ("whole", "right", "is a pipeline and prepares its rows itself"),
        ("saved", "refitted", "another fit of the Normalizer"),
        ("saved", "right", None),
        ("svm", "right", None),
    ],
)
def test_rows_that_were_prepared_otherwise_are_warned_of(tmp_path, model, rows, words):
    nodes = {
        "fill": ("missing_value", "read"),
        "scale": ("normalizer", "fill"),
        "svm": ("svm_learner", "scale", CLASSES),
        "whole": ("pipeline", {"model": "svm"}),
    }
    write_model(ran(tmp_path, nodes, read=ROWS)["svm"].outputs["model"], tmp_path / "m.kfmodel")
    nodes |= {
        "saved": ("model_reader", None, {"path": "m.kfmodel"}),
        "filled": ("apply", {"model": "fill.model", "table": "new"}),
        "right": ("apply", {"model": "scale.model", "table": "filled"}),
        "twice": ("apply", {"model": "scale.model", "table": "right"}),
        "only_scaled": ("apply", {"model": "scale.model", "table": "new"}),
        "refitted": ("normalizer", "filled"),
        "predict": ("predictor", {"model": model, "table": rows}),
    }
    warnings = ran(tmp_path, nodes, read=ROWS, new=NEW)["predict"].warnings
    assert [words in warning for warning in warnings] == [True] * bool(words)


def test_a_scaled_target_is_predicted_in_its_own_units_as_by_scikit_learn(tmp_path):
    nodes = {"scale": ("normalizer", "read"), "svr": ("svr_learner", "scale", NUMBERS)}
    run = ran(tmp_path, nodes | predicting("svr"), read=ROWS, new=NEW[["z", "x"]])
    inner = make_pipeline(MinMaxScaler(), SVR(gamma=1, tol=1e-7))
    peer = TransformedTargetRegressor(inner, transformer=MinMaxScaler())
    expected = peer.fit(ROWS[["x", "z"]], ROWS["price"]).predict(NEW[["x", "z"]])
    assert frame_of(run, "predict")["Prediction (price)"].to_numpy() == pytest.approx(
        expected, 1e-5
    )
    assert not run["predict"].warnings


def test_a_deviation_is_scaled_back_but_not_shifted(tmp_path):
    own = {"target": "price", "features": ["x", "z"], "deviation": True}
    nodes = {
        "scale": ("normalizer", "read", {"method": "z_score"}),
        "krr": ("kernel_ridge_regression", "scale", own),
        "scaled": ("apply", {"model": "scale.model", "table": "new"}),
        "bare": ("predictor", {"model": "krr", "table": "scaled"}),
    }
    run = ran(tmp_path, nodes | predicting("krr"), read=ROWS, new=NEW)
    own_units, scaled = (frame_of(run, name).iloc[:, -2].to_numpy() for name in ("predict", "bare"))
    assert own_units == pytest.approx(scaled * ROWS["price"].std())


@pytest.mark.parametrize("labels", [(3, 7), (False, True)])
@pytest.mark.parametrize("step", ["normalizer", "number_to_string", "column_renamer"])
def test_classes_come_back_as_they_were(tmp_path, step, labels):
    rows = ROWS.assign(y=ROWS["y"].map(dict(zip(("no", "yes"), labels, strict=True))))
    settings = {"number_to_string": {"columns": ["y"]}, "column_renamer": {"names": {"y": "class"}}}
    target = "class" if step == "column_renamer" else "y"
    nodes = {
        "step": (step, "read", settings.get(step)),
        "svm": ("svm_learner", "step", {"target": target, "features": ["x"]}),
        **predicting(rows="read", decision_values=True),
        "score": ("scorer", "predict"),
    }
    run = ran(tmp_path, nodes, read=rows)
    write_model(run["whole"].outputs["model"], tmp_path / "m")
    found = run_node(
        "predictor", {"decision_values": True}, model=read_model(tmp_path / "m"), table=rows
    ).table
    assert set(found["Prediction (y)"]) == set(labels)
    assert (found[f"Decision (y={labels[1]})"] > 0).tolist() == (
        found["Prediction (y)"] == labels[1]
    ).tolist()
    assert run["score"].metrics["accuracy"] == (found["Prediction (y)"] == rows["y"]).mean() > 0.7


@pytest.mark.parametrize(("column", "name"), [("price", "price (prepared)"), ("log", "log")])
def test_a_target_made_by_a_formula_is_scored_against_that_formula(tmp_path, column, name):
    nodes = {
        "log": (
            "math_formula",
            "read",
            {"formula": "ln(price)", "column": column, "replace": True},
        ),
        "scale": ("normalizer", "log"),
        "svr": ("svr_learner", "scale", NUMBERS | {"target": column, "epsilon": 0.01}),
        **predicting("svr"),
        "score": ("numeric_scorer", "predict"),
        "unlabelled": ("predictor", {"model": "whole", "table": "bare"}),
    }
    run = ran(tmp_path, nodes, read=ROWS, new=NEW, bare=NEW[["x", "z"]])
    found = frame_of(run, "predict")
    assert found["price"].equals(NEW["price"])
    assert found[name].to_numpy() == pytest.approx(np.log(NEW["price"]))
    assert run["score"].metrics["r2"] > 0.9
    assert frame_of(run, "unlabelled").equals(found[["x", "z", f"Prediction ({name})"]])


def test_resampling_is_left_out_and_a_filter_only_warns(tmp_path):
    nodes = {
        "shifted": ("math_formula", "read", {"formula": "x + 10", "column": "w"}),
        "small": ("row_filter", "shifted", {"column": "w", "operator": "less_than", "value": 12}),
        "known": ("row_filter", "small", {"column": "y", "operator": "not_missing"}),
        "equal": ("equal_size_sampling", "known"),
        "mixed": ("shuffle", "equal"),
        "svm": ("svm_learner", "mixed", {"target": "y", "features": ["z"]}),
        **predicting(),
        "without": ("predictor", {"model": "whole", "table": "bare"}),
    }
    new = NEW.assign(y=NEW["y"].mask(NEW.index < 5))
    run = ran(tmp_path, nodes, read=ROWS, new=new, bare=NEW[["z"]])
    found = frame_of(run, "predict")
    assert found["x"].equals(NEW["x"])
    assert not found["Prediction (y)"].hasnans
    (warning,) = run["predict"].warnings
    assert warning.startswith(f"{(NEW['x'] >= 2).sum()} rows would not pass 'small'")
    (warning,) = run["without"].warnings
    assert "lacks 'x', so nothing tells" in warning


def test_the_input_table_names_another_start(tmp_path):
    nodes = PREPARATION | SVM | {"whole": ("pipeline", {"model": "svm", "table": "encode"})}
    model = ran(tmp_path, nodes, read=PENGUINS)["whole"].outputs["model"]
    assert model.names == ("scale", "svm")
    assert "island=Dream" in model.spec.features


@pytest.mark.parametrize(
    "change",
    [
        {"node_type": "csv_writer", "settings": {"path": "stolen.csv"}},
        {"node_type": "no_such_node"},
        {"settings": {"formula": "row_number()"}},
        {"settings": {"colour": 1}},
    ],
)
def test_a_file_can_hold_no_other_node_than_a_step(tmp_path, change):
    nodes = {
        "twice": ("math_formula", "read", {"formula": "2 * x"}),
        "svm": ("svm_learner", "twice", CLASSES),
        "whole": ("pipeline", {"model": "svm"}),
        "save": ("model_writer", {"model": "whole"}, {"path": "m.kfmodel"}),
    }
    ran(tmp_path, nodes, read=ROWS)

    def changed(text):
        manifest = json.loads(text)
        manifest["parts"]["steps"][0]["state"] |= change
        return json.dumps(manifest)

    rewrite(tmp_path / "m.kfmodel", "model.json", changed)
    with pytest.raises(NodeError, match=r"is damaged|Unknown node type"):
        read_model(tmp_path / "m.kfmodel")


def test_the_encoded_target_is_not_missed_in_rows_without_one(tmp_path):
    nodes = {
        "encode": ("one_to_many", "read"),
        "scale": ("normalizer", "encode"),
        "encoded": ("one_to_many_apply", {"model": "encode.model", "table": "new"}),
        "scaled": ("normalizer_apply", {"model": "scale.model", "table": "encoded"}),
    }
    run = ran(tmp_path, nodes, read=ROWS, new=NEW.drop(columns="y"))
    assert not run["scaled"].warnings


@pytest.mark.parametrize(
    ("formula", "words"),
    [(None, "have skipped for 'x'"), ("x * 100", "other settings"), ("x*10", None)],
)
def test_rows_that_miss_a_formula_which_replaced_a_feature_are_warned_of(tmp_path, formula, words):
    def tenfold(rows, formula):
        return ("math_formula", rows, {"formula": formula, "column": "x", "replace": True})

    nodes = {
        "train": tenfold("read", "x * 10"),
        "svm": ("svm_learner", "train", CLASSES),
        "test": tenfold("new", formula) if formula else ("pass_through", "new"),
        "predict": ("predictor", {"model": "svm", "table": "test"}),
    }
    warnings = ran(tmp_path, nodes, read=ROWS, new=NEW)["predict"].warnings
    assert [words in warning for warning in warnings] == [True] * bool(words)


def test_rows_that_a_filter_keeps_from_a_step_get_no_prediction(tmp_path):
    rows = blobs(30)
    rows["x"] = rows["x"].astype(str).mask(rows.index == 4, "unknown")
    nodes = {
        "keep": (
            "row_filter",
            "read",
            {"column": "x", "operator": "not_equals", "value": "unknown"},
        ),
        "number": ("string_to_number", "keep", {"columns": ["x"]}),
        "svm": ("svm_learner", "number", {"target": "y", "features": ["x"]}),
    }
    run = ran(tmp_path, nodes | predicting(rows="read"), read=rows)
    assert frame_of(run, "predict")["Prediction (y)"].isna().tolist() == list(rows.index == 4)
    assert "1 row got no prediction (row 4)" in warnings_of(run, "predict")
