"""DataFrames in place of a node's output."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pytest

import kernelflow
from tests.modelling.studies import PENGUINS, PREPARATION, SVM, frame_of, study, warnings_of
from tests.python.frames import SHAPES
from tests.support import IRIS_WORKFLOW, data

STUDY = PREPARATION | SVM | {"compare": ("test_and_score", {"models": ["svm"]}, {"folds": 2})}
ABSENT = {"read": ("csv_reader", None, {"path": "absent.csv"})}


@pytest.fixture(scope="module")
def from_file(tmp_path_factory):
    return study(tmp_path_factory.mktemp("file"), STUDY, read=PENGUINS).run()


def given(folder, frame):
    return study(folder, ABSENT).run(tables={"read": frame})


@pytest.mark.parametrize("shape", SHAPES)
def test_any_frame_gives_the_files_result_and_stays_as_it_is(tmp_path, from_file, shape):
    frame = SHAPES[shape](PENGUINS)
    before = frame.copy(deep=True)
    run = study(tmp_path, ABSENT | STUDY).run(tables={"read": frame})
    assert run.ok, run
    found, expected = (frame_of(one, "compare", "predictions") for one in (run, from_file))
    scores = expected.filter(like="Decision").columns
    np.testing.assert_array_equal(found[scores], expected[scores])
    pd.testing.assert_frame_equal(frame, before)


def test_a_change_to_the_frame_reaches_the_next_run_and_not_the_last(tmp_path, executions):
    numbers = np.array([[1.0], [2.0]])
    frame = pd.DataFrame(numbers, columns=["x"], copy=False)
    workflow = study(tmp_path, ABSENT | {"scale": ("normalizer", "read")})
    first = workflow.run(tables={"read": frame})
    again = workflow.run(tables={"read": frame.copy()})
    assert again["scale"].outputs["model"] is first["scale"].outputs["model"]
    numbers[0] = 3
    assert frame_of(workflow.run(tables={"read": frame}), "scale")["x"].tolist() == [1, 0]
    assert frame_of(first, "read")["x"].tolist() == [1, 2]


def test_each_kind_of_cell_keeps_its_value(tmp_path):
    moments = pd.to_datetime(["2024-03-31 03:30", None]).tz_localize("Europe/Berlin")
    frame = pd.DataFrame(
        {
            "id": pd.array([2**62 + 1, None], "Int64"),
            "coded": pd.Categorical([2**62 + 1, None]),
            "flag": [True, None],
            "money": [decimal.Decimal("0.10"), None],
            "day": [datetime.date(2024, 2, 29), None],
            "moment": moments,
            "arrow moment": pd.Series(moments).astype("timestamp[us, Europe/Berlin][pyarrow]"),
            "month": pd.PeriodIndex(["2024-02", None], freq="M"),
            "band": pd.cut([1, np.nan], [0, 2]),
            "nothing": [None, None],
            7: np.float32([0.5, np.nan]),
        }
    )
    run = given(tmp_path, frame)
    found = frame_of(run, "read")
    assert found.iloc[1].isna().all()
    assert {name: found[name].iloc[0] for name in found if name != "nothing"} == {
        "id": 2**62 + 1,
        "coded": 2**62 + 1,
        "flag": True,
        "money": 0.1,
        "day": pd.Timestamp("2024-02-29"),
        "moment": moments[0],
        "arrow moment": moments[0],
        "month": pd.Timestamp("2024-02-01"),
        "band": "(0, 2]",
        "7": 0.5,
    }
    assert found["moment"].iloc[0].hour == 3
    assert not run["read"].warnings


def test_whole_numbers_in_the_index_are_the_row_ids_and_a_named_one_is_not_learnt(tmp_path):
    frame = data("iris").sample(60, random_state=0).rename_axis("flower")
    run = study(tmp_path, ABSENT | {"svm": ("svm_learner", "read")}).run(tables={"read": frame})
    found = frame_of(run, "read")
    assert found.index.tolist() == found["flower"].tolist() == frame.index.tolist()
    assert "flower" not in kernelflow.load_model(run["svm"].outputs["model"]).features


def test_mixed_cells_become_text_with_a_warning(tmp_path):
    run = given(tmp_path, pd.DataFrame({"size": [1, "large", None]}))
    assert frame_of(run, "read")["size"].tolist()[:2] == ["1", "large"]
    assert "'size' holds values of type int and str" in warnings_of(run, "read")


def test_each_output_of_a_split_can_be_given():
    iris, workflow = data("iris"), kernelflow.load(IRIS_WORKFLOW)
    run = workflow.run(tables={"split.test": iris[::10], "split.train": iris[1::2]})
    assert run["score"].metrics["rows"] == 15


@pytest.mark.parametrize(
    ("tables", "words"),
    [
        ({"reed": PENGUINS}, "Did you mean 'read'"),
        ({"split.tset": PENGUINS}, "Did you mean 'test'"),
        ({"split.test": PENGUINS}, "need its output 'train'"),
        ({"read": np.ones((2, 2))}, "not as a ndarray"),
        ({"read": PENGUINS[["sex", "sex"]]}, "two columns named 'sex'"),
        ({"read": pd.DataFrame({"tags": [[1], [2]]})}, "'tags' holds lists"),
    ],
)
def test_a_wrong_table_is_named(tables, words):
    with pytest.raises(kernelflow.WorkflowError, match=words):
        kernelflow.load(IRIS_WORKFLOW).run(tables=tables)
