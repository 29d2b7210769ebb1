"""A column that is marked once is carried along, unchanged, and never learnt from."""

import pytest

from kernelflow.extend import NodeError
from tests.modelling.studies import blobs, frame_of, predicting, ran
from tests.support import run_node

PLAIN = blobs(40)[["x", "z", "y"]]
ROWS = PLAIN.assign(number=range(40), later=PLAIN["x"].mask(PLAIN.index == 3), note=list("ab") * 20)
MARKS = {"ids": ["number"], "ignored": ["later", "note"]}


def test_the_study_is_that_of_the_table_without_them(tmp_path):
    def predicted(rows, marks):
        nodes = {
            "roles": ("column_roles", "read", marks),
            "rename": (
                "column_renamer",
                "roles",
                {"names": dict.fromkeys(marks.get("ids", []), "n")},
            ),
            "fill": ("missing_value", "rename", {"numbers": "remove_row"}),
            "encode": ("one_to_many", "fill", {"exclude": ["y"]}),
            "scale": ("normalizer", "encode"),
            "svm": ("svm_learner", "scale"),
        }
        return ran(
            tmp_path, nodes | predicting(rows="new", decision_values=True), read=rows, new=PLAIN
        )

    marked, plain = predicted(ROWS, MARKS), predicted(PLAIN, {})
    assert frame_of(marked, "predict").equals(frame_of(plain, "predict"))
    carried = frame_of(marked, "scale")[["n", "later", "note"]]
    assert carried.equals(ROWS[["number", "later", "note"]].set_axis(carried.columns, axis=1))
    assert not marked["svm"].warnings


@pytest.mark.parametrize("settings", [{"features": ["x", "number"]}, {"target": "note"}])
def test_naming_one_in_a_learner_is_an_error(settings):
    marked = run_node("column_roles", MARKS, table=ROWS).outputs["table"]
    with pytest.raises(NodeError, match="is never learnt from"):
        run_node("svm_learner", settings, table=marked)
