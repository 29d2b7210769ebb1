"""Predicting DataFrames with a model file, against the Predictor node."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import kernelflow
from kernelflow.model_file import read_model, write_model
from tests.python.frames import SHAPES
from tests.support import data, run_node

NEW = data("penguins").drop(columns="species").iloc[:, ::-1]
PREDICTION = "Prediction (species)"


def by_node(model_file, rows=NEW, **settings):
    return run_node("predictor", settings, model=read_model(model_file), table=rows).table


@pytest.mark.parametrize("shape", SHAPES)
def test_any_frame_comes_back_with_its_index_and_the_predictors_columns(model_file, shape):
    frame = SHAPES[shape](NEW)
    before = frame.copy(deep=True)
    found = kernelflow.load_model(model_file).predict(frame, decision_values=True)
    expected = by_node(model_file, decision_values=True).iloc[:, NEW.shape[1] :]
    pd.testing.assert_frame_equal(found.iloc[:, NEW.shape[1] :], expected.set_axis(frame.index))
    pd.testing.assert_frame_equal(found.iloc[:, : NEW.shape[1]], before)
    pd.testing.assert_frame_equal(frame, before)


def test_one_row_many_rows_and_no_rows_are_predicted_alike(model_file):
    model, expected = kernelflow.load_model(model_file), by_node(model_file)[PREDICTION]
    # As from JSON: a missing cell is None, and so tells nothing of its column's type.
    rows = NEW.astype(object).where(NEW.notna(), None).to_dict("records")[:12]
    with ThreadPoolExecutor(3) as threads:
        found = pd.concat(threads.map(lambda row: model.predict(pd.DataFrame([row])), rows))
    assert found[PREDICTION].tolist() == expected[:12].tolist()
    assert model.predict(pd.concat([NEW] * 4))[PREDICTION].tolist() == expected.tolist() * 4
    assert model.predict(NEW[:0]).columns.tolist() == [*NEW, PREDICTION]


def test_other_columns_may_hold_anything_and_a_feature_may_be_the_index(model_file):
    frame = NEW[:2].assign(tags=[[1], {}], **{PREDICTION: "old"}).set_index("island")
    found = kernelflow.load_model(str(model_file)).predict(frame)
    assert found.iloc[0].tolist()[-3:] == [[1], "old", "Adelie"]


def test_what_the_predictor_warns_of_is_a_python_warning(model_file):
    with pytest.warns(UserWarning, match="'island' has 'Atlantis'"):
        kernelflow.load_model(model_file).predict(NEW[:1].assign(island="Atlantis"))


@pytest.mark.parametrize(
    ("rows", "words"),
    [
        (NEW.rename(columns={"island": "Island"}), "Did you mean 'Island'"),
        (NEW.rename(columns=str.upper), "It has 'YEAR'.* spelt otherwise"),
        (NEW.astype({"year": "str"}), "'year' is of type text"),
        (NEW.iloc[0], "pd.DataFrame"),
    ],
)
def test_rows_that_do_not_fit_are_refused(model_file, rows, words):
    with pytest.raises(kernelflow.NodeError, match=words):
        kernelflow.load_model(model_file).predict(rows)


def test_a_file_that_cannot_predict_says_why(tmp_path):
    with pytest.raises(kernelflow.NodeError, match="Cannot read"):
        kernelflow.load_model(tmp_path / "m.kfmodel")
    write_model(run_node("normalizer", table=NEW).model, tmp_path / "m.kfmodel")
    with pytest.raises(kernelflow.NodeError, match="only prepares rows"):
        kernelflow.load_model(tmp_path / "m.kfmodel")
