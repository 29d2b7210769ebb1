"""The setting `landmarks`, and what the other nodes make of such a model."""

import numpy as np
import pandas as pd
import pytest

from kernelflow.extend import NodeError, Table
from kernelflow.extend.provisional import VectorArray
from kernelflow.model_file import read_model, write_model
from kernelflow.registry import node_class
from kernelflow_nodes.learn.svm import long_fits
from kernelflow_nodes.plots.probing import support_mask
from tests.support import command, data, run_node, run_yaml

IRIS = data("iris")
CLASSES = {"target": "species", "landmarks": 20}
NUMBERS = {"target": "petal_width", "features": list(IRIS.columns[:3]), "landmarks": 20}
LEARNERS = [("svm_learner", CLASSES), ("svr_learner", NUMBERS)]


def predicted(model, table=IRIS):
    return run_node("predictor", model=model, table=table).table.iloc[:, -1]


@pytest.mark.parametrize(("learner", "settings"), LEARNERS)
def test_nothing_passes_for_a_support_vector(learner, settings):
    fit = run_node(learner, settings, table=IRIS)
    assert set(fit.metrics) == {"landmarks", "primal_objective", "converged"}
    assert (fit.metrics["landmarks"], fit.metrics["converged"], fit.warnings) == (20, True, "")
    assert fit.model.describe().headline.endswith(", 20 landmarks")
    assert "Landmarks" in fit.model.describe().tables["Machines"].schema.names()
    table = fit.support_vectors
    assert set(table["Status"]) == {"landmark"}
    assert table[["Alpha", "Margin", "Slack"]].isna().all(axis=None)
    assert table["Row ID"].nunique() == 20
    assert not support_mask(fit.model, Table(IRIS)).any()


@pytest.mark.parametrize(("learner", "settings"), LEARNERS)
def test_it_predicts_nearly_as_the_exact_model_also_after_a_file(tmp_path, learner, settings):
    model = run_node(learner, settings, table=IRIS).model
    own, exact = predicted(model), run_node(learner, settings | {"landmarks": None}, table=IRIS)
    if learner == "svm_learner":
        assert (own == predicted(exact.model)).mean() > 0.97
    else:
        assert (own - predicted(exact.model)).abs().max() < 0.05
    write_model(model, tmp_path / "own")
    assert read_model(tmp_path / "own").on_landmarks
    assert "on_landmarks" not in exact.model.to_state()
    run_node("pmml_writer", {"path": tmp_path / "own.pmml"}, model=model)
    from_pmml = run_node("pmml_reader", {"path": tmp_path / "own.pmml"}).model
    for saved in (read_model(tmp_path / "own"), from_pmml):
        pd.testing.assert_series_equal(predicted(saved), own)


def test_it_can_be_tuned_and_scored_with_its_preparation(tmp_path):
    IRIS.to_csv(tmp_path / "iris.csv", index=False)
    result = run_yaml(
        tmp_path,
        """
        format: 1
        nodes:
          read: {type: csv_reader, settings: {path: iris.csv}}
          scale: {type: normalizer, inputs: {table: read}}
          svm: {type: svm_learner, inputs: {table: scale}, settings: {landmarks: 1}}
          tuned:
            type: tuner
            inputs: {model: svm}
            settings: {folds: 2, ranges: {svm.landmarks: [1, 15]}}
          compare: {type: test_and_score, inputs: {models: [svm, tuned]}, settings: {folds: 2}}
        """,
    )
    metrics = result["compare"].metrics
    assert metrics["svm.accuracy"] < 0.9 < metrics["tuned.accuracy"]


def test_a_kernel_on_texts_or_vectors_takes_landmarks_too():
    words = [
        "".join(np.random.default_rng(n).choice(list("ab" if n % 2 else "bc"), 9))
        for n in range(40)
    ]
    counts = np.array([[word.count(letter) for letter in "abc"] for word in words], float)
    table = pd.DataFrame(
        {"word": words, "bag": VectorArray(counts, list("abc")), "kind": ["p", "q"] * 20}
    )
    for chosen in (
        {"kernel": {"type": "spectrum", "column": "word", "length": 2}},
        {"features": ["bag"]},
    ):
        model = run_node(
            "svm_learner", {"target": "kind", "landmarks": 8} | chosen, table=table
        ).model
        assert (predicted(model, table) == table["kind"]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"nu": 0.5}, "do not go with 'nu'"),
        ({"overlap_penalty": np.inf}, "no hard margin"),
        ({"kernel": "hypertangent"}, "positive semi-definite"),
        ({"kernel": {"type": "polynomial", "bias": -1}}, "positive semi-definite"),
    ],
)
def test_what_cannot_be_honoured_is_refused_before_the_run(settings, message):
    node = node_class("svm_learner").model_validate(CLASSES | settings)
    with pytest.raises(NodeError, match=message):
        node.configure(Table(IRIS).schema)


@pytest.mark.parametrize(
    ("learner", "settings", "message"),
    [
        (
            "svm_learner",
            CLASSES | {"kernel": {"type": "rbf", "gamma": 300}},
            "none of the landmarks",
        ),
        ("svr_learner", NUMBERS | {"epsilon": 10}, "Every row lies inside the tube"),
    ],
)
def test_a_model_that_is_all_but_a_constant_says_so(learner, settings, message):
    assert message in run_node(learner, settings, table=IRIS).warnings


@pytest.mark.parametrize(
    ("learner", "seconds", "is_told"),
    [
        ("svm_learner, settings: {}", 0, True),
        ("svr_learner, settings: {}", 0, True),
        ("svm_learner, settings: {}", 1000, False),
        ("svm_learner, settings: {kernel: linear}", 0, False),
        ("svm_learner, settings: {kernel: hypertangent}", 0, False),
        ("svm_learner, settings: {landmarks: 9}", 0, False),
    ],
)
def test_a_long_exact_fit_suggests_landmarks_once_and_in_passing(
    tmp_path, monkeypatch, learner, seconds, is_told
):
    monkeypatch.setattr(long_fits, "MANY_ROWS", 40)
    monkeypatch.setattr(long_fits, "LONG_SECONDS", seconds)
    IRIS.to_csv(tmp_path / "iris.csv", index=False)
    (tmp_path / "w.yaml").write_text(
        "format: 1\nnodes:\n  read: {type: csv_reader, settings: {path: iris.csv}}\n"
        f"  svm: {{inputs: {{table: read}}, type: {learner}}}\n"
        "  cv: {type: test_and_score, inputs: {models: [svm]}, settings: {folds: 2}}\n"
    )
    done = command("run", tmp_path / "w.yaml", "--json")
    told = [line.split()[0] for line in done.stderr.splitlines() if "'landmarks'" in line]
    assert told == (["svm", "cv"] if is_told else [])
    assert "'landmarks'" not in done.stdout
