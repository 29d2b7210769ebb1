"""What one learner does about a careless table, all of them do."""

import io

import numpy as np
import pandas as pd
import pytest

from kernelflow import NodeError
from kernelflow.extend import Context, Table
from kernelflow.model_file import dump_model, load_model
from kernelflow.modelling.ids import warn_of_ids
from tests.nodes.learning import CLASSIFIERS, LEARNERS, ROWS, every_learner
from tests.support import data, run_node

every_classifier = pytest.mark.parametrize("learner", CLASSIFIERS)
X = ROWS[["a", "b"]]


def rows_of(own, **changes):
    """The features `a` and `b`, and the learner's target if it has one."""
    return ROWS[["a", "b", *filter(None, [own.get("target")])]].assign(**changes)


def with_cell(column, value):
    """That column with another value in row 3."""
    return ROWS[column].astype(type(value)).mask(ROWS.index == 3, value)


def predictions(model, table, **asked):
    return run_node("predictor", asked, model=model, table=table).table.iloc[:, table.shape[1] :]


@every_learner
def test_features_are_matched_by_name_and_no_target_is_needed(learner, own):
    model = run_node(learner, own, table=rows_of(own)).model
    moved = X.assign(extra=7.5)[["b", "extra", "a"]]
    pd.testing.assert_frame_equal(predictions(model, moved), predictions(model, rows_of(own)))
    with pytest.raises(NodeError, match="no column 'b'"):
        predictions(model, X[["a"]])


@every_learner
def test_rows_with_a_missing_cell_are_counted_and_get_no_prediction(learner, own):
    table = rows_of(own, b=with_cell("b", np.nan))
    learnt = run_node(learner, own, table=table)
    assert "Left out 1 row of 40 with a missing cell in 'b' (row 3)" in learnt.warnings
    asked = {
        name: getattr(learnt.model.spec, f"has_{name}")
        for name in ("decision_values", "probabilities")
    }
    found = predictions(learnt.model, table, **asked)
    assert found.loc[3].isna().all()
    without = run_node(learner, own, table=table.drop(3)).model
    pd.testing.assert_frame_equal(found.drop(3), predictions(without, table.drop(3), **asked))
    assert predictions(learnt.model, table[3:4], **asked).isna().all(axis=None)


@every_learner
@pytest.mark.parametrize(("value", "words"), [(-np.inf, "infinite"), (1e200, "too large.*")])
def test_a_value_beyond_all_arithmetic_is_named_with_its_row(learner, own, value, words):
    for column in ["b", *filter(None, [own.get("target")])]:
        cells = with_cell("b" if column == "b" else "count", value)
        with pytest.raises(NodeError, match=f"Column '{column}' is {words} in row 3"):
            run_node(learner, own, table=rows_of(own, **{column: cells}))
    model = run_node(learner, own, table=rows_of(own)).model
    with pytest.raises(NodeError, match=f"Column 'b' is {words} in row 3"):
        predictions(model, X.assign(b=with_cell("b", value)))


@every_learner
@pytest.mark.parametrize(
    ("changes", "settings", "words"),
    [
        ({"b": with_cell("b", "n.d.")}, {}, "'b' holds numbers, but 'n.d.' in row 3 makes it text"),
        ({"patient_id": ROWS.index * 7 % 41}, {}, "looks like a row id: 'patient_id'"),
        ({"line": ROWS.index + 1}, {}, "looks like a row id: 'line'"),
        ({"a": X["a"] * 1e4, "b": X["b"] / 10}, {}, "'a' are on a very large scale"),
        ({"b": X["b"] + 2000}, {"kernel": "rbf"}, "'b' are on a very large scale"),
        (dict(X / 1e6), {"kernel": "linear"}, "'a', 'b' are on a very small scale"),
        (dict(X / 1e6), {"kernel": "matern"}, "'a', 'b' are on a very small scale"),
    ],
    ids=["stray word", "named id", "numbering", "large", "offset", "small", "below the width"],
)
def test_a_doubtful_feature_is_named(learner, own, changes, settings, words):
    assert words in run_node(learner, own | settings, table=rows_of(own, **changes)).warnings


@every_learner
def test_sound_rows_get_no_warning_even_on_a_small_scale(learner, own):
    table = rows_of(own, refractive_index=X["a"] + 1)
    table[["a", "b", "refractive_index"]] /= 1e6
    assert not run_node(learner, own | {"kernel": "rbf"}, table=table).warnings


def test_a_stray_word_does_not_quietly_make_a_feature_the_target():
    table = ROWS[["a", "class"]].assign(count=with_cell("count", "many"))
    assert (
        "'many' in row 3 makes it text, and so it is taken for classes"
        in run_node("svm_learner", table=table).warnings
    )


def test_row_numbers_are_noticed_after_a_split_and_a_normalizer():
    train = run_node("partitioner", table=data("iris").assign(no=range(1, 151))).outputs["train"]
    rows = run_node("normalizer", table=train).outputs["table"]
    assert "looks like a row id: 'no'" in run_node("svm_learner", table=rows).warnings


@every_learner
@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda rows: rows[:0], "The input table is empty"),
        (lambda rows: rows.assign(b=np.nan), "has a value in 'b'"),
        (lambda rows: rows.assign(a="x", b=True), "no numeric column to learn from"),
        (lambda rows: rows.assign(**X / 1e200), "too little to compute with"),
    ],
    ids=["no rows", "no values", "no numbers", "tiny"],
)
def test_a_table_with_nothing_to_learn_from_is_refused(learner, own, change, words):
    with pytest.raises(NodeError, match=words):
        run_node(learner, own, table=change(rows_of(own)))


@every_learner
@pytest.mark.parametrize("count", [1, 40])
def test_rows_that_are_all_alike_never_pass_in_silence(learner, own, count):
    try:
        said = run_node(learner, own, table=rows_of(own, a=1.0, b=2.0)[-count:]).warnings
    except NodeError as error:
        said = str(error)
    causes = ("the same value in 'a', 'b'", "a single class", "only 1 of the rows", "has only 0")
    assert any(cause in said for cause in causes)


@pytest.mark.parametrize(("learner", "own"), [pair for pair in LEARNERS if "target" in pair[1]])
def test_dates_are_no_target(learner, own):
    table = rows_of(own, **{own["target"]: pd.to_datetime(ROWS["count"], unit="D")})
    with pytest.raises(NodeError, match=f"Column '{own['target']}' is of type date"):
        run_node(learner, own, table=table)


@every_classifier
@pytest.mark.parametrize(
    ("labels", "names"),
    [
        ([10, 1, 2], ["1", "2", "10"]),
        ([10.0, 1.0, 2.0], ["1", "2", "10"]),
        ([True, False, False], ["False", "True"]),
    ],
)
def test_numbers_and_booleans_as_classes_keep_their_spelling_and_order(learner, labels, names):
    table, file = data("iris").assign(species=np.repeat(labels, 50))[::3], io.BytesIO()
    dump_model(run_node(learner, {"target": "species", "kernel": "rbf"}, table=table).model, file)
    predicted = run_node("predictor", model=load_model(file, "model"), table=table)
    assert set(predicted.table["Prediction (species)"].astype(str)) == set(names)
    scored = run_node("scorer", table=predicted.outputs["table"])
    assert list(scored.confusion_matrix)[1:] == names
    assert scored.metrics["accuracy"] > 0.85


@every_classifier
def test_a_single_class_or_a_measurement_is_no_target(learner):
    with pytest.raises(NodeError, match="a single class, 'no'"):
        run_node(learner, table=X.assign(y="no"))
    with pytest.raises(NodeError, match=r"40 distinct values.*SVR Learner"):
        run_node(learner, {"target": "b"}, table=X)


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        ("svm_learner", {"probabilities": True, "multiclass": "one_vs_rest"}),
        ("svm_learner", {"multiclass": "one_vs_rest"}),
        ("kernel_logistic_regression", {}),
        ("kernel_nearest_neighbours", {"neighbours": 4}),
    ],
)
def test_the_predicted_class_is_the_most_probable(learner, settings):
    iris = data("iris")
    model = run_node(learner, settings, table=iris.sample(30, random_state=0)).model
    found = predictions(model, iris, probabilities=True)
    np.testing.assert_allclose(found.iloc[:, :3].sum(axis=1), 1)
    assert (found.iloc[:, :3].idxmax(axis=1) == "P (species=" + found.iloc[:, 3] + ")").all()


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        *((learner, {}) for learner in CLASSIFIERS),
        ("scorer", {"actual": "y", "predicted": "y"}),
        ("roc_curve", {"actual": "y", "score": "a", "positive_class": "yes"}),
        ("one_to_many", {}),
    ],
)
def test_labels_that_differ_only_in_case_or_spaces_are_named(node, settings):
    warnings = run_node(node, settings, table=X.assign(y=with_cell("class", "Yes "))).warnings
    assert "'Yes ', 'yes' differ only in letter case or spaces" in warnings


@pytest.mark.parametrize(
    ("learner", "settings"),
    [
        ("svm_learner", {"target": "class", "tolerance": 1e-18}),
        ("svr_learner", {"target": "count", "tolerance": 1e-18, "overlap_penalty": 100}),
        ("one_class_svm", {"tolerance": 1e-18}),
        ("perceptron_learner", {"target": "class", "max_epochs": 1}),
        ("kernel_logistic_regression", {"target": "class"}),
        ("kernel_logistic_regression", {"target": "count", "family": "poisson"}),
    ],
)
def test_a_fit_that_did_not_converge_says_so_and_so_does_its_file(learner, settings, monkeypatch):
    monkeypatch.setattr("kernelflow_ml.methods.glm._MOST_STEPS", 1)
    learnt, file = run_node(learner, settings, table=rows_of(settings)), io.BytesIO()
    assert not learnt.metrics["converged"]
    assert "converge" in learnt.warnings
    dump_model(learnt.model, file)
    assert load_model(file, "model").describe().facts["Converged"] == "no"


@pytest.mark.parametrize(
    "kernel",
    [
        {"type": "rbf", "gamma": 1e308},
        {"type": "chi_squared", "gamma": 1e308},
        {"type": "hypertangent", "kappa": 1e308},
    ],
)
def test_a_kernel_s_setting_may_be_as_large_as_it_likes(kernel):
    assert (
        run_node("gram_matrix", {"kernel": kernel}, table=X).table.isin([0, 1]).mean(axis=None)
        > 0.9
    )


def test_a_penalty_far_below_the_target_s_units_is_named():
    learnt = run_node("svr_learner", table=X.assign(price=ROWS["count"] * 1e4))
    assert "nearly a constant, because 'overlap_penalty'" in learnt.warnings


APPLIERS = {
    "svm_learner": "predictor",
    "normalizer": "normalizer_apply",
    "missing_value": "missing_value_apply",
    "one_to_many": "one_to_many_apply",
}


@pytest.mark.parametrize("maker", APPLIERS)
def test_a_model_fits_only_its_own_kind_of_port(maker):
    table = rows_of({"target": "class"})
    model = run_node(maker, table=table).model
    for applier in set(APPLIERS.values()) - {APPLIERS[maker]}:
        with pytest.raises(NodeError, match="Input 'model' takes a"):
            run_node(applier, model=model, table=table)


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        ("normalizer", {}),
        ("missing_value", {}),
        ("polynomial_features", {}),
        ("gram_matrix", {}),
        ("scorer", {"actual": "a", "predicted": "b"}),
        ("numeric_scorer", {"actual": "a", "predicted": "b"}),
        ("roc_curve", {"actual": "a", "score": "b"}),
    ],
)
def test_other_nodes_name_an_infinite_value_too(node, settings):
    with pytest.raises(NodeError, match="Column 'b' is infinite in row 3"):
        run_node(node, settings, table=X.assign(b=with_cell("b", np.inf)))


@pytest.mark.parametrize("node", ["normalizer", "one_to_many", "gram_matrix"])
def test_other_nodes_name_a_stray_word_too(node):
    warnings = run_node(node, table=X.assign(b=with_cell("b", "n.d."))).warnings
    assert "'b' holds numbers, but 'n.d.' in row 3" in warnings


def test_encoding_an_id_gets_a_warning():
    assert "looks like a row id: 'dna'" in run_node("one_to_many", table=ROWS[["dna"]]).warnings


@pytest.mark.parametrize("method", ["min_max", "z_score"])
def test_a_normalizer_takes_extreme_scales_or_names_the_column(method):
    expected = run_node("normalizer", {"method": method}, table=X).table
    for factor in (1e-180, 1e99):
        found = run_node("normalizer", {"method": method}, table=X * factor).table
        np.testing.assert_allclose(found, expected, atol=1e-12)
    with pytest.raises(NodeError, match="'a', 'b' differ too little"):
        run_node("normalizer", {"method": method}, table=X * 1e-310)


def test_a_class_that_the_model_never_saw_counts_as_wrong():
    model = run_node("svm_learner", table=rows_of({"target": "class"})).model

    def score(truth):
        predicted = run_node("predictor", model=model, table=X.assign(**{"class": truth}))
        return run_node("scorer", table=predicted.outputs["table"])

    scored = score(with_cell("class", "maybe"))
    assert (scored.metrics["correct"], scored.metrics["rows"]) == (39, 40)
    assert list(scored.confusion_matrix.iloc[0]) == ["maybe", 0, 0, 1]
    assert "'n', 'y', are none of the predicted" in score(ROWS["class"].str[0]).warnings


def test_any_kind_of_value_can_be_a_class_of_a_roc_curve():
    for truth in (pd.to_datetime(ROWS.index % 2, unit="D"), ROWS.index % 2 * 1e20):
        curve = run_node("roc_curve", {"actual": "y", "score": "a"}, table=X.assign(y=truth))
        assert curve.metrics["auc"] == 1


@pytest.mark.parametrize("normalized", [False, True])
@pytest.mark.parametrize("count", [30, 150, 20_000])
def test_row_numbers_in_any_order_are_named_but_measured_integers_are_not(count, normalized):
    random = np.random.default_rng(count)
    table = pd.DataFrame(
        {
            "patient": random.permutation(count * 10 // 7)[:count],
            "weight": random.integers(0, 10 * count, count),
            "size": random.random(count),
        }
    )
    if normalized:
        table = run_node("normalizer", table=table).outputs["table"]
    context = Context()
    warn_of_ids(context, table if normalized else Table(table), ["patient", "weight", "size"])
    assert "looks like a row id: 'patient'." in " ".join(context.warnings)


@pytest.mark.parametrize("twin", ["typeA", "type A\u200b", "type A\x1a", "Type\xa0a"])
def test_labels_that_differ_in_unseen_ways_are_named(twin):
    table = pd.DataFrame({"x": [0, 1, 2, 3], "y": ["type A", twin, "B", "B"]})
    assert "differ only in letter case or spaces" in run_node("svm_learner", table=table).warnings
