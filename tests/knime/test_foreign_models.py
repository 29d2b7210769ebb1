"""The kinds of model that other tools' files give, in our own model files."""

import numpy as np
import pandas as pd
import pytest

from kernelflow.extend import NodeError
from kernelflow.model_file import read_model, write_model
from tests.support import ROOT, run_node

SAMPLES = ROOT / "tests" / "nodes" / "exchange"
ROWS = pd.DataFrame(np.random.default_rng(0).random((20, 4)), columns=["x1", "x2", "x3", "x4"])
ROWS = ROWS.assign(sl=ROWS.x1, sw=ROWS.x2, pl=ROWS.x3)
READERS = {
    "numbered_svm": ("libsvm_model_reader", {"path": SAMPLES / "rows.model"}),
    "voting_svm": (
        "libsvm_model_reader",
        {"path": SAMPLES / "rows.model", "features": [*ROWS][:4]},
    ),
    "scaled_svm": ("pmml_reader", {"path": SAMPLES / "line.pmml"}),
    "prepared_svm": ("pmml_reader", {"path": ROOT / "tests/knime/exported/nyoka_filled.pmml"}),
}


@pytest.mark.parametrize("kind", READERS)
def test_a_saved_one_predicts_the_same(tmp_path, kind):
    model = run_node(*READERS[kind]).model
    write_model(model, tmp_path / "a")
    assert f'"kind": "{kind}"'.encode() in (tmp_path / "a").read_bytes()
    before, after = (
        run_node("predictor", model=one, table=ROWS).table
        for one in (model, read_model(tmp_path / "a"))
    )
    pd.testing.assert_frame_equal(before, after, check_exact=True)


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        ("voting_svm", "multiclass", "one_vs_rest"),
        ("numbered_svm", "svm_kind", "numbered_svm"),
        ("numbered_svm", "svm_kind", None),
        ("numbered_svm", "features", ["x1", "x3", "x2"]),
        ("scaled_svm", "scales", np.array([1, np.nan])),
        ("scaled_svm", "shifts", np.zeros((2, 1))),
        ("scaled_svm", "shifts", "ab"),
        ("prepared_svm", "svm", None),
        ("prepared_svm", "lines", [{"column": "sl"}]),
        ("prepared_svm", "lines", [{"column": "other"}] * 3),
        ("prepared_svm", "rules", [{"column": "sl", "type": "number", "for_missing": "a"}]),
    ],
)
def test_nonsense_is_refused(kind, name, value):
    model = run_node(*READERS[kind]).model
    with pytest.raises(ValueError, match=name):
        model.from_state(model.to_state() | {name: value})


def test_a_column_with_a_huge_number_is_no_feature_and_a_gap_is_an_error():
    model = run_node(*READERS["numbered_svm"]).model
    assert len(run_node("predictor", model=model, table=ROWS.assign(x9999999=1)).table) == 20
    with pytest.raises(NodeError, match="no column 'x2'"):
        run_node("predictor", model=model, table=ROWS.drop(columns="x2"))
