"""The three learners of trees, against scikit-learn and against cases worked out on paper."""

import numpy as np
import pandas as pd
import pytest
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from kernelflow.extend import Context, NodeError, Table
from kernelflow.registry import node_class
from kernelflow_ml.trees import predicting, trees
from tests.support import data, run_node

TREE, FOREST, BOOST = "decision_tree_learner", "random_forest_learner", "gradient_boosting_learner"
SMALL = {TREE: {}, FOREST: {"trees": 20}, BOOST: {"rounds": 20}}
every_learner = pytest.mark.parametrize("learner", SMALL)
PENGUINS = data("penguins")
# Quinlan's example in "Induction of decision trees" (1986).
WEATHER = pd.DataFrame(
    {
        "outlook": [{"s": "sunny", "o": "overcast", "r": "rain"}[one] for one in "ssorrrossrsoor"],
        "temperature": list("hhhmcccmcmmmhm"),
        "humidity": [{"h": "high", "n": "normal"}[one] for one in "hhhhnnnhnnnhnh"],
        "windy": [one == "t" for one in "ftfffttfffttft"],
        "y": list("NNPPPNPNPPPPPN"),
    }
)


def learnt(learner, rows, **settings):
    return run_node(learner, {"target": "y", **SMALL[learner], **settings}, table=rows)


def predicted(model, rows):
    """The probabilities, a column per class, or else the numbers."""
    table = run_node(
        "predictor", {"probabilities": model.classifies}, model=model, table=rows
    ).table
    return table.filter(like="P (").to_numpy() if model.classifies else table.iloc[:, -1].to_numpy()


def rules(rows, **settings):
    found = learnt(TREE, rows, **settings).model.describe().tables["Rules"].to_pandas()
    return dict(zip(found["rule"], found["prediction"], strict=True))


def noisy(classes, count=400, seed=0, gaps=0.0):
    """Features with fewer values than boosting has bins, and a table of them with a target."""
    random = np.random.default_rng(seed)
    x = random.integers(0, 200, (count, 4)) / 64
    y = x[:, 0] * x[:, 1] - 2 * x[:, 2] + random.normal(size=count)
    if classes:
        y = np.array(list("abc"))[np.argsort(np.argsort(y)) * classes // count]
    x[random.random(x.shape) < gaps] = np.nan
    return x, pd.DataFrame(x, columns=list("pqrs")).assign(y=y)


def peer_predicted(peer, x):
    return peer.predict_proba(x) if hasattr(peer, "classes_") else peer.predict(x)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_a_weighted_tree_is_scikit_learns(classes):
    x, rows = noisy(classes)
    weights = np.random.default_rng(1).integers(1, 4, len(x))
    limits = {"max_depth": 3, "min_rows": 12, "reduced_error_pruning": False}
    kind = DecisionTreeClassifier if classes else DecisionTreeRegressor
    peer = kind(max_depth=3, min_samples_leaf=12, random_state=0)
    peer.fit(x.repeat(weights, axis=0), rows["y"].repeat(weights))
    repeated = learnt(TREE, rows.loc[rows.index.repeat(weights)].reset_index(drop=True), **limits)
    weighted = learnt(TREE, rows.assign(w=weights), weight_column="w", **limits)
    new_x, new_rows = noisy(classes, seed=2)
    for model in (repeated.model, weighted.model):
        np.testing.assert_allclose(predicted(model, new_rows), peer_predicted(peer, new_x))
        np.testing.assert_allclose(model.importances, peer.feature_importances_)


def test_a_deep_regression_tree_is_scikit_learns():
    x, rows = noisy(0, 1000)
    expected = DecisionTreeRegressor(min_samples_leaf=5, random_state=0).fit(x, rows.y).predict(x)
    np.testing.assert_allclose(predicted(learnt(TREE, rows, min_rows=5).model, rows), expected)


@pytest.mark.parametrize("measure", ["gini", "gain_ratio"])
def test_the_textbooks_tree(measure):
    assert rules(WEATHER, quality_measure=measure) == {
        "outlook = overcast": "P",
        "outlook = sunny and humidity = high": "N",
        "outlook = sunny and humidity = normal": "P",
        "outlook = rain and windy = true": "N",
        "outlook = rain and windy = false": "P",
    }


def test_the_gain_ratio_is_not_taken_in_by_many_values():
    rows = pd.DataFrame({"two": list("uuuuvvvv"), "four": list("kkllmmnn"), "y": list("aaaabbbb")})
    assert len(rules(rows)) == 4  # Both are perfect, and the last wins.
    assert rules(rows, quality_measure="gain_ratio") == {"two = u": "a", "two = v": "b"}


def test_the_split_point_and_the_root_column():
    rows = pd.DataFrame({"p": [1, 2, 6, 7], "q": [1, 2, 4, 7], "y": list("aabb")})
    assert list(rules(rows)) == ["q ≤ 3", "q > 3"]
    assert list(rules(rows, average_split_point=False)) == ["q ≤ 2", "q > 2"]
    assert list(rules(rows, root_column="p")) == ["p ≤ 4", "p > 4"]
    assert list(rules(rows, min_rows=3)) == ["always"]
    with pytest.raises(NodeError, match="'p' is not a feature"):
        rules(rows, root_column="p", features=["q"])


@pytest.mark.parametrize(
    ("y", "settings", "leaves"),
    [
        ("aaaaaaab", {}, 1),
        ("aaaaaaab", {"reduced_error_pruning": False}, 2),
        # As a leaf it costs 1 and its errors; split, 1 + 1 bit + two leaves.
        ("aaaaabbb", {"mdl_pruning": True}, 1),
        ("aaaabbbb", {"mdl_pruning": True}, 2),
    ],
)
def test_pruning(y, settings, leaves):
    assert len(rules(pd.DataFrame({"p": range(8), "y": list(y)}), **settings)) == leaves


@pytest.mark.parametrize("values", [6, 20, 40])
@pytest.mark.parametrize("targets", [["a", "b"], [1.5, 4]])
def test_a_binary_split_finds_the_set_of_values(values, targets):
    codes = np.arange(4 * values) % values
    rows = pd.DataFrame({"t": codes.astype(str), "y": np.take(targets, 1 * (codes % 3 == 0))})
    found = rules(rows, text_splits="binary", task="classes" if "a" in targets else "numbers")
    assert len(found) == 2
    assert found[f"t in {{{', '.join(sorted(map(str, range(0, values, 3))))}}}"] == targets[1]


def test_a_row_with_a_gap_goes_down_both_branches_in_training_and_stops_in_prediction():
    rows = pd.DataFrame({"p": [np.nan, *range(9)], "y": list("aaaabbbbbb")})
    model = learnt(TREE, rows).model
    found = model.describe().tables["Rules"].to_pandas()
    np.testing.assert_allclose(found["rows"], [6 + 2 / 3, 3 + 1 / 3])
    np.testing.assert_allclose(predicted(model, rows)[[0, 1, 9]], [[0.4, 0.6], [1, 0], [0.1, 0.9]])


@pytest.mark.parametrize(("setting", "row"), [("if_missing", 0), ("if_no_branch", 1)])
def test_a_row_that_cannot_go_on(setting, row):
    new = WEATHER[:3].assign(outlook=[None, "fog", "sunny"])
    expected = np.array([[5 / 14, 9 / 14], [5 / 14, 9 / 14], [1, 0]])
    np.testing.assert_allclose(predicted(learnt(TREE, WEATHER).model, new), expected)
    model, expected[row] = learnt(TREE, WEATHER, **{setting: "no_prediction"}).model, np.nan
    np.testing.assert_allclose(predicted(model, new), expected)
    found = run_node("predictor", model=model, table=new)
    assert found.table["Prediction (y)"].isna().tolist() == [row == 0, row == 1, False]
    assert f"'{setting}'" in found.warnings
    assert "'fog'" in found.warnings


def test_a_branch_without_rows_is_kept_by_mdl_pruning_as_in_knime():
    rows = pd.DataFrame({"t": list("uvwuvw"), "p": [0, 0, 1, 1, 1, 1], "y": list("abcccc")})
    rows = pd.concat([rows] * 10, ignore_index=True)
    model = learnt(TREE, rows, mdl_pruning=True).model
    found = run_node("predictor", model=model, table=pd.DataFrame({"t": ["w"], "p": [0]}))
    assert found.table["Prediction (y)"].tolist() == ["a"]
    assert "A branch that no training row took" in found.warnings


def test_the_rules_say_what_the_tree_predicts():
    _, rows = noisy(0)
    model, found = learnt(TREE, rows).model, pd.Series(np.nan, rows.index)
    for rule, value in rules(rows).items():
        holds = np.ones(len(rows), bool)
        for words in map(str.split, rule.split(" and ")):
            if len(words) == 5:
                holds &= rows[words[2]] > float(words[0])
            holds &= (rows[words[-3]] > float(words[-1])) == (words[-2] == ">")
        assert found[holds].isna().all()
        found[holds] = value
    np.testing.assert_array_equal(found, predicted(model, rows))


@pytest.mark.parametrize("classes", [0, 2, 3])
@pytest.mark.parametrize("gaps", [0, 0.1])
def test_boosting_is_scikit_learns(classes, gaps):
    x, rows = noisy(classes, gaps=gaps)
    model = learnt(BOOST, rows, rounds=10, max_leaves=6, learning_rate=0.3).model
    kind = getattr(ensemble, f"HistGradientBoosting{'Classifier' if classes else 'Regressor'}")
    peer = kind(max_iter=10, max_leaf_nodes=6, learning_rate=0.3, l2_regularization=1)
    # It keeps its gradients in single precision.
    expected = peer_predicted(peer.fit(x, rows["y"]), x)
    np.testing.assert_allclose(predicted(model, rows), expected, atol=1e-6)


def test_boosting_counts_a_weight_as_so_many_rows():
    _, rows = noisy(3)
    weights = np.arange(len(rows)) % 3 + 1
    repeated = learnt(BOOST, rows.loc[rows.index.repeat(weights)].reset_index(drop=True)).model
    weighted = learnt(BOOST, rows.assign(w=weights), weight_column="w").model
    np.testing.assert_allclose(predicted(weighted, rows), predicted(repeated, rows))


def test_boosting_with_bins_is_as_good_as_scikit_learns():
    rows = data("concrete").rename(columns={"compressive_strength": "y"})
    train, test = rows[::2], rows[1::2]
    peer = ensemble.HistGradientBoostingRegressor(max_iter=20, l2_regularization=1)
    theirs = peer.fit(train.drop(columns="y"), train.y).predict(test.drop(columns="y"))
    ours = predicted(learnt(BOOST, train).model, test)
    assert np.std(ours - test.y) == pytest.approx(np.std(theirs - test.y), rel=0.02)


@pytest.mark.parametrize("classes", [0, 3])
def test_a_forest_is_scikit_learns_but_for_its_draws(classes):
    (x, rows), (new_x, new_rows) = noisy(classes, gaps=0.05), noisy(classes, seed=1, gaps=0.05)
    kind = ensemble.RandomForestClassifier if classes else ensemble.RandomForestRegressor
    first, second = (
        kind(60, max_features=2, oob_score=True, random_state=seed).fit(x, rows.y)
        for seed in (0, 1)
    )
    found, expected = (
        learnt(FOREST, rows, trees=60, feature_share=0.5),
        peer_predicted(first, new_x),
    )
    by_chance = np.std(peer_predicted(second, new_x) - expected)
    assert np.std(predicted(found.model, new_rows) - expected) < 1.2 * by_chance
    np.testing.assert_allclose(found.model.importances, first.feature_importances_, atol=0.03)
    if classes:
        assert found.metrics["out_of_bag_accuracy"] == pytest.approx(first.oob_score_, abs=0.03)
    else:
        rmse = np.sqrt(np.mean((first.oob_prediction_ - rows.y) ** 2))
        assert found.metrics["out_of_bag_rmse"] == pytest.approx(rmse, rel=0.05)


def test_a_forest_is_not_taken_in_by_ids():
    _, rows = noisy(2)
    plain, with_ids = learnt(FOREST, rows), learnt(FOREST, rows.assign(id=rows.index.astype(str)))
    assert with_ids.model.importances[-1] < 0.15
    assert with_ids.metrics["out_of_bag_accuracy"] > plain.metrics["out_of_bag_accuracy"] - 0.05


@every_learner
def test_text_and_gaps_as_they_are(learner):
    rows = PENGUINS.rename(columns={"species": "y"}).sample(frac=1, random_state=0)
    model = learnt(learner, rows[::2]).model
    found = run_node("predictor", model=model, table=rows[1::2]).table
    assert (found["Prediction (y)"] == found["y"]).mean() > 0.93
    np.testing.assert_allclose(predicted(model, rows).sum(axis=1), 1)


@every_learner
def test_each_category_gets_its_own_number(learner):
    codes = np.arange(600) % 12
    rows = pd.DataFrame({"t": codes.astype(str), "y": codes * 5 % 12})
    settings = {"learning_rate": 0.8} if learner == BOOST else {}
    found = predicted(learnt(learner, rows, **settings).model, rows)
    np.testing.assert_allclose(found, rows["y"], atol=1e-6)


@pytest.mark.parametrize("learner", [FOREST, BOOST])
def test_an_ensemble_learns_from_a_gap_and_takes_new_text_for_one(learner):
    rows = pd.DataFrame({"t": ["u", "v", None] * 40, "y": list("aab") * 40})
    found = run_node(
        "predictor", model=learnt(learner, rows).model, table=rows[:3].replace("v", "w")
    )
    assert found.table["Prediction (y)"].tolist() == list("abb")
    assert "'w' in 't', so it counts as a missing cell" in found.warnings


@every_learner
@pytest.mark.parametrize(("scale", "shift"), [(2.0**-100, 0), (1, 2.0**36)])
def test_units_do_not_matter(learner, scale, shift):
    rows = pd.DataFrame({"p": np.arange(200.0), "y": np.arange(200) // 50 * 8.0})
    moved = rows * scale + shift
    found = (predicted(learnt(learner, moved).model, moved) - shift) / scale
    np.testing.assert_allclose(found, predicted(learnt(learner, rows).model, rows), atol=1e-3)


@every_learner
def test_balanced_classes_and_rows_that_cannot_be_split(learner):
    rows = pd.DataFrame({"p": 1, "gap": np.nan, "y": list("aaab") * 100})
    plain, balanced = learnt(learner, rows), learnt(learner, rows, class_weights="balanced")
    assert "No split was worth making" in plain.warnings
    np.testing.assert_allclose(predicted(plain.model, rows[:1]), [[0.75, 0.25]], atol=0.02)
    np.testing.assert_allclose(predicted(balanced.model, rows[:1]), [[0.5, 0.5]], atol=0.02)


@pytest.mark.parametrize("learner", [TREE, BOOST])
def test_splits_of_very_many_categories_are_refused(learner, monkeypatch):
    monkeypatch.setattr(trees, "MOST_TABLE_ENTRIES", 20)
    rows = pd.DataFrame({"p": 1, "t": (np.arange(600) % 12).astype(str), "y": np.arange(600) % 12})
    with pytest.raises(NodeError, match="'t' has 12 different values"):
        learnt(learner, rows)


@every_learner
def test_few_rows_and_many_are_predicted_alike(learner):
    rows = PENGUINS.rename(columns={"body_mass_g": "y"})
    model, new = learnt(learner, rows).model, rows[:40].replace("Torgersen", "Anvers")
    expected = predicted(model, pd.concat([new] * 30, ignore_index=True))[:40]
    predicting._compiled_walk.cache_clear()
    np.testing.assert_array_equal(predicted(model, new), expected)


@pytest.mark.parametrize(("learner", "own"), [(FOREST, {"trees": 4}), (BOOST, {"row_share": 0.5})])
def test_the_seed_decides_and_the_threads_do_not(learner, own):
    _, rows = noisy(3, 13_000)
    own = SMALL[learner] | own | {"max_depth": 2}

    def found(seed, threads):
        node = node_class(learner)(target="y", seed=seed, **own)
        return predicted(node.execute(Context(threads=threads), Table(rows))["model"], rows[:50])

    np.testing.assert_array_equal(first := found(1, 1), found(1, 3))
    assert not np.array_equal(first, found(2, 1))


@every_learner
def test_it_reports_progress_and_stops_there(learner, monkeypatch):
    class Stopping(Context):
        def progress(self, fraction):
            if fraction > 0.2:
                raise InterruptedError(fraction)

    monkeypatch.setattr("kernelflow_ml.team._SECONDS_BETWEEN_REPORTS", 0)
    with pytest.raises(InterruptedError) as stopped:
        node_class(learner)(**SMALL[learner]).execute(Stopping(), Table(noisy(0)[1]))
    assert stopped.value.args[0] < 0.5
