"""Mistakes that lie between two nodes, each of which is right by itself."""

import numpy as np
import pandas as pd
import pytest

import kernelflow
from tests.modelling.studies import blobs, frame_of, ran, warnings_of
from tests.support import command, data

ROWS = blobs(120).drop(columns="price")
BAYES = {"bayes": ("naive_bayes_learner", "read", {"target": "y", "features": ["x", "z"]})}
SAVING = {
    "whole": ("pipeline", {"model": "learn"}),
    "save": ("model_writer", {"model": "whole"}, {"path": "m.kfmodel"}),
}


@pytest.mark.filterwarnings("ignore:.*are those in the time zone America/New_York")
def test_a_pipeline_keeps_to_the_time_zone_of_its_training_rows(tmp_path):
    moments = pd.date_range("2024-03-08", periods=96, freq="h", tz="America/New_York")
    rows = pd.DataFrame({"at": moments, "y": np.where(moments.hour < 12, "early", "late")})
    nodes = {
        "parts": ("date_parts", "read", {"columns": ["at"], "parts": ["hour"]}),
        "learn": ("decision_tree_learner", "parts", {"target": "y"}),
    }
    ran(tmp_path, nodes | SAVING, read=rows)
    model = kernelflow.load_model(tmp_path / "m.kfmodel")
    elsewhere = model.predict(rows.assign(at=moments.tz_convert("Asia/Tokyo")))
    with pytest.warns(UserWarning, match="taken to be in that of the training rows"):
        unzoned = model.predict(rows.assign(at=moments.tz_localize(None)))
    found = [elsewhere, unzoned]
    rows.to_csv(tmp_path / "new.csv", index=False)
    rows.to_json(tmp_path / "new.json", orient="records", date_format="iso")
    for name in ("new.csv", "new.json"):
        done = command("predict", tmp_path / "m.kfmodel", tmp_path / name, "-o", tmp_path / "o.csv")
        assert done.exit_code == 0, done.output
        found.append(pd.read_csv(tmp_path / "o.csv"))
    assert [one["Prediction (y)"].tolist() for one in found] == [rows["y"].tolist()] * 4


def test_new_rows_are_read_as_the_training_file_was(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [f"{x},{'NA' if x % 2 else 'EU'},{10 * x + 100 * (x % 2)}" for x in range(1, 10)]
    (tmp_path / "old.csv").write_text("\n".join(["x,region,y", *lines, "-999,EU,50"]))
    nodes = {
        "read": ("csv_reader", None, {"path": "old.csv", "missing": ["-999"]}),
        "fill": ("missing_value", "read", {"numbers": "mean", "exclude": ["y"]}),
        "learn": ("linear_regression_learner", "fill", {"target": "y"}),
    }
    ran(tmp_path, nodes | SAVING)
    (tmp_path / "new.csv").write_text("phone,x,region\n+4912345,-999,NA\n1.10,2,NA\n")
    assert command("predict", "m.kfmodel", "new.csv", "-o", "out.csv").exit_code == 0
    found = pd.read_csv("out.csv", dtype={"phone": str})
    assert found["Prediction (y)"].tolist() == pytest.approx([150, 120])
    assert found["phone"].tolist() == ["+4912345", "1.10"]
    with pytest.warns(UserWarning, match="'-999' stood for a missing cell"):
        kernelflow.load_model("m.kfmodel").predict(pd.DataFrame({"x": [-999], "region": ["EU"]}))


@pytest.mark.parametrize("kind", ["smote", "equal_size_sampling"])
@pytest.mark.parametrize(("target", "warned"), [("rare", True), ("y", False)])
def test_a_learner_says_when_another_column_was_balanced(tmp_path, kind, target, warned):
    nodes = {"even": (kind, "read"), "learn": ("baseline_learner", "even", {"target": target})}
    run = ran(tmp_path, nodes, read=ROWS.assign(rare=ROWS["x"] > 2))
    assert ("balanced by 'y'" in warnings_of(run, "learn")) == warned


def test_a_threshold_behind_grouped_folds_warns_of_its_random_ones(tmp_path):
    nodes = {
        "roles": ("column_roles", "read", {"ids": ["who"]}),
        "bayes": ("naive_bayes_learner", "roles", {"target": "y"}),
        "compare": (
            "test_and_score",
            {"models": ["bayes"]},
            {"folds": 2, "sampling": "grouped", "column": "who"},
        ),
        "decide": ("threshold", {"model": "compare.model"}, {"folds": 2}),
    }
    said = warnings_of(ran(tmp_path, nodes, read=ROWS.assign(who=ROWS.index // 4)), "decide")
    assert "the same id in 'who'" in said
    assert "'compare' deals grouped folds" in said


def test_a_threshold_leaves_a_row_without_a_score_unpredicted_and_the_last_one_counts(tmp_path):
    nodes = {
        "tree": ("decision_tree_learner", "read", {"if_missing": "no_prediction"}),
        "low": ("threshold", {"model": "tree"}, {"threshold": 0.1, "folds": 2}),
        "high": ("threshold", {"model": "low"}, {"threshold": 0.8, "folds": 2}),
        "predict": ("predictor", {"model": "high", "table": "new"}),
    }
    new = pd.DataFrame({"x": [np.nan, 5], "z": [np.nan, 0]})
    run = ran(tmp_path, nodes, read=ROWS, new=new)
    assert frame_of(run, "predict")["Prediction (y)"].isna().tolist() == [True, False]
    assert run["high"].outputs["model"].describe().facts["Threshold"].endswith("0.8")


def test_votes_have_no_boundary_at_zero(tmp_path):
    settings = {"threshold": 0, "positive_class": "virginica", "folds": 2}
    nodes = {"svm": ("svm_learner", "read"), "decide": ("threshold", {"model": "svm"}, settings)}
    assert "no fixed boundary" in warnings_of(ran(tmp_path, nodes, read=data("iris")), "decide")


def test_figures_that_are_for_the_common_class_say_so(tmp_path):
    f1 = {"metric": "f1", "folds": 2}
    nodes = BAYES | {
        "compare": ("test_and_score", {"models": ["bayes"]}, f1),
        "tuned": ("tuner", {"model": "bayes"}, f1 | {"ranges": {"bayes.features": [["x"], ["z"]]}}),
        "curve": ("precision_recall_curve", "compare.predictions"),
        "lift": ("lift_chart", "compare.predictions"),
        "why": ("permutation_importance", {"model": "bayes", "table": "read"}, {"metric": "f1"}),
    }
    run = ran(tmp_path, nodes, read=ROWS.assign(y=np.where(ROWS["x"] > 1.8, "fraud", "ok")))
    assert [name for name in nodes if "is for 'ok'" not in warnings_of(run, name)] == ["bayes"]


def test_one_learners_weights_are_not_silently_anothers_feature(tmp_path):
    nodes = {
        "svm": ("svm_learner", "read", {"weight_column": "w"}),
        "bayes": ("naive_bayes_learner", "read"),
        "compare": ("test_and_score", {"models": ["svm", "bayes"]}, {"folds": 2}),
    }
    run = ran(tmp_path, nodes, read=ROWS.assign(w=1 + 8 * (ROWS["y"] == "yes")))
    assert "weights of 'svm', but is a feature of 'bayes'" in warnings_of(run, "compare")
