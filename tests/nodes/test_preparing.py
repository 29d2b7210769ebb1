"""Missing Value and One to Many, alone and ahead of a learner."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder

from kernelflow.extend import NodeError
from kernelflow.registry import node_class
from tests.support import data, run_node, run_yaml

PENGUINS = data("penguins")
MEASURES = list(PENGUINS.columns[2:6])


@pytest.mark.parametrize("method", ["mean", "median"])
def test_new_rows_get_the_fitted_values(method):
    train, test = PENGUINS[:200], PENGUINS[200:]
    fitted = run_node("missing_value", {"numbers": method}, table=train)
    applied = run_node("missing_value_apply", model=fitted.model, table=test)
    expected = SimpleImputer(strategy=method).fit(train[MEASURES]).transform(test[MEASURES])
    np.testing.assert_allclose(applied.table[MEASURES], expected)
    assert applied.table["sex"].hasnans
    assert (applied.metrics["filled"], applied.warnings) == (4, "")


def test_methods_by_column():
    rows = pd.DataFrame(
        {
            "n": pd.array([1, 2, 1, 2, None]),
            "m": pd.array([1, 2, 1, 2, None]),
            "t": ["a", "b", "b", "a", None],
            "u": ["x", None, "x", "x", None],
            "y": [None, *"abab"],
        }
    )
    chosen = {
        "per_column": {"m": "rounded_mean", "t": "most_frequent", "y": "remove_row"},
        "values": {"u": 7},
    }
    result = run_node("missing_value", chosen, table=rows)
    assert result.table.loc[4].tolist() == [1.5, 2, "b", "7", "b"]
    assert result.table.index.tolist() == [1, 2, 3, 4]
    with pytest.raises(NodeError, match="'lots' is not"):
        run_node("missing_value", {"values": {"n": "lots"}}, table=rows)


@pytest.mark.parametrize("labels", [["a", "b", None], [0, 1, np.nan]])
def test_made_up_labels_are_reported(labels):
    rows = pd.DataFrame({"x": [0.5, np.nan, 1], "y": labels})
    mended = run_node("missing_value", {"text": "fixed"}, table=rows).outputs["table"]
    assert "'y' were filled in" in run_node("svm_learner", {"target": "y"}, table=mended).warnings
    spared = run_node("missing_value", {"text": "fixed", "exclude": "y"}, table=rows)
    assert spared.table["y"].hasnans
    assert not spared.warnings


def test_only_statistics_count_as_learning():
    node = node_class("missing_value")
    assert node().learns_from_rows
    assert not node(numbers="fixed", text="remove_row").learns_from_rows
    assert node(numbers="keep", per_column={"x": "max"}).learns_from_rows


def test_unseen_categories_are_all_zeros():
    train, test = PENGUINS[PENGUINS.island != "Dream"], PENGUINS.drop(columns="species")
    model = run_node("one_to_many", table=train).model
    result = run_node("one_to_many_apply", model=model, table=test)
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(train[["island"]])
    np.testing.assert_equal(
        result.table.filter(like="island=").to_numpy(), encoder.transform(test[["island"]])
    )
    assert "'Dream' in 124 rows" in result.warnings


def test_a_learner_does_not_see_its_encoded_target():
    encoded = run_node("one_to_many", table=PENGUINS).outputs["table"]
    renamed = run_node("column_renamer", {"column": "species", "new_name": "kind"}, table=encoded)
    learned = run_node("svm_learner", {"target": "kind"}, table=renamed.outputs["table"])
    made = {name.partition("=")[0] for name in learned.model.spec.features if "=" in name}
    assert made == {"island", "sex"}
    assert "Not numeric" not in learned.warnings


def test_names_are_not_spread_over_hundreds_of_columns():
    rows = pd.DataFrame({"name": [f"n{n}" for n in range(101)]})
    assert "101 categories" in run_node("one_to_many", table=rows).warnings
    with pytest.raises(NodeError, match="max_categories"):
        run_node("one_to_many", {"columns": "name"}, table=rows)


@pytest.mark.parametrize(
    ("reader", "write"), [("csv", "to_csv"), ("excel", "to_excel"), ("parquet", "to_parquet")]
)
def test_an_empty_column_costs_a_learner_no_row(tmp_path, reader, write):
    name = "t.xlsx" if reader == "excel" else f"t.{reader}"
    getattr(data("iris").assign(notes=np.nan), write)(tmp_path / name, index=False)
    result = run_yaml(
        tmp_path,
        f"""
        nodes:
          read: {{type: {reader}_reader, settings: {{path: {name}}}}}
          scale: {{type: normalizer, inputs: {{table: read}}}}
          learn: {{type: svm_learner, inputs: {{table: scale}}}}
        """,
    )
    assert result["learn"].outputs["model"].spec.features == tuple(data("iris").columns[:4])
    assert "Empty, and so not used as features: 'notes'" in result["learn"].warnings[0]


@pytest.mark.parametrize(
    ("settings", "warns"), [({}, True), ({"exclude": "y"}, False), ({"values": {"y": 0}}, False)]
)
def test_learner_and_scorer_warn_of_a_filled_in_target(settings, warns):
    rows = pd.DataFrame({"x": [0.1, np.nan, 0.5, 0.9], "y": [1.5, 2.5, np.nan, 4.5]})
    mended = run_node("missing_value", settings, table=rows).outputs["table"]
    learnt = run_node("svr_learner", table=mended)
    predicted = run_node("predictor", model=learnt.model, table=mended).outputs["table"]
    for node in (learnt, run_node("numeric_scorer", table=predicted)):
        assert ("target 'y' were filled in" in node.warnings) == warns


def test_a_learner_names_the_column_that_has_no_value_left():
    rows = pd.DataFrame({"x": [0.1, np.nan, 0.5], "z": np.nan, "y": [1.5, 2.5, 4.5]})
    with pytest.raises(NodeError, match=r"None of the 3 training rows has a value in 'z'\."):
        run_node("svr_learner", table=rows)


@pytest.mark.parametrize(
    ("mixer", "port"), [("kernel_pca", "components"), ("polynomial_features", "table")]
)
@pytest.mark.parametrize("exclude", [[], ["species"]])
def test_a_target_that_is_mixed_into_features_is_reported(mixer, port, exclude):
    rows = data("iris")[::5]
    encoded = run_node("one_to_many", {"exclude": exclude}, table=rows).outputs["table"]
    mixed = run_node(mixer, table=encoded).outputs[port]
    warnings = run_node("svm_learner", table=mixed).warnings
    assert ("the target 'species' went into" in warnings) == (not exclude)


def test_a_gram_matrix_leaves_out_the_encoding_of_a_kept_column():
    rows = data("iris")[::5]
    encoded = run_node("one_to_many", table=rows).outputs["table"]
    plain, after = (run_node("gram_matrix", {"keep": "species"}, table=t) for t in (rows, encoded))
    pd.testing.assert_frame_equal(after.table, plain.table)
