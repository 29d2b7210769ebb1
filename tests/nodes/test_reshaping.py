"""Value Counter, Pivot, Unpivot and Duplicate Row Filter, against pandas."""

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from kernelflow.extend import NodeError, Table
from tests.support import data, run_node, run_yaml

PENGUINS = data("penguins")
CROSS = {"groups": ["species"], "pivots": ["island"]}


def test_values_are_counted_with_the_missing_as_one():
    result = run_node("value_counter", table=PENGUINS)
    expected = PENGUINS["sex"].value_counts(dropna=False).reset_index(name="Count")
    assert_frame_equal(result.table, expected.assign(Share=expected["Count"] / 344))
    assert result.metrics == {"column": "sex", "distinct": 2, "missing": 11}


def test_counted_values_keep_their_type_and_ties_are_sorted():
    rows = pd.DataFrame({"Count": pd.array([2**60 + 1, None, 9, 2**60, 9], "Int64")})
    counts = run_node("value_counter", table=rows).table
    assert counts["Count"].tolist() == [9, 2**60, 2**60 + 1, pd.NA]
    assert counts["Count (#1)"].tolist() == [2, 1, 1, 1]


@pytest.mark.parametrize("how", ["mean", "median", "sum", "max", "count"])
def test_a_pivot_is_that_of_pandas(how):
    settings = CROSS | {"columns": ["body_mass_g"], "aggregation": how}
    wide = run_node("pivot", settings, table=PENGUINS).table.set_index("species")
    expected = PENGUINS.pivot_table("body_mass_g", "species", "island", how)
    assert_frame_equal(wide.astype(float), expected, check_names=False)


def test_with_nothing_to_aggregate_a_pivot_counts_the_rows():
    wide = run_node("pivot", CROSS | {"columns": []}, table=PENGUINS).table.set_index("species")
    assert_frame_equal(wide, pd.crosstab(PENGUINS.species, PENGUINS.island), check_names=False)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, {"a_1": [1, 0], "?_2": [0, 2], "?_?": [0, 4]}),
        ({"skip_missing": True, "naming": "value_first"}, {"a_1+Sum(x)": [1, 0]}),
        ({"skip_missing": True, "naming": "aggregation_first"}, {"Sum(x)+a_1": [1, 0]}),
        ({"skip_missing": True, "count_rows": True}, {"a_1+Rows": [1, 0], "a_1+Sum(x)": [1, 0]}),
    ],
)
def test_a_pivots_names_and_missing_values(settings, expected):
    rows = pd.DataFrame(
        {"g": [None, "u", None], "p": [None, "a", None], "q": [None, 1, 2], "x": [4, 1, 2]}
    )
    settings = settings | {"groups": ["g"], "pivots": ["p", "q"], "aggregation": "sum"}
    wide = run_node("pivot", settings, table=rows).table
    assert wide.pop("g").isna().tolist() == [False, True]
    assert list(wide.fillna(0).to_dict("list").items()) == list(expected.items())


def test_a_pivot_on_an_id_is_refused():
    with pytest.raises(NodeError, match="10,001 values of 'id'"):
        run_node("pivot", {"pivots": ["id"]}, table=pd.DataFrame({"id": range(10_001)}))


@pytest.mark.parametrize("skip", [False, True])
def test_unpivot_melts_row_by_row_and_a_pivot_undoes_it(skip):
    rows, names = PENGUINS[["species", "bill_depth_mm", "year"]][::-3], ["bill_depth_mm", "year"]
    long = run_node("unpivot", {"skip_missing": skip}, table=rows).table
    melted = (
        rows.rename_axis("Row").reset_index().melt(["Row", "species"], names, "Column", "Value")
    )
    melted = melted.sort_values("Row", ascending=False, kind="stable")
    melted = melted.dropna() if skip else melted
    assert_frame_equal(long, melted[["Row", "Column", "Value", "species"]].reset_index(drop=True))
    settings = {"groups": ["Row", "species"], "pivots": ["Column"], "aggregation": "first"}
    wide = run_node("pivot", settings, table=long).table.set_index("Row")
    assert_frame_equal(wide, rows.sort_index(), check_dtype=False, check_names=False)


def test_unpivoted_values_of_different_types_become_text_and_keep_their_origins():
    rows = Table(pd.DataFrame({"Value": [1.0, None], "b": ["x", "y"]}), origins=np.array([7, 8]))
    result = run_node("unpivot", {"columns": ["Value", "b"], "retained": ["Value"]}, table=rows)
    assert result.table["Value (#1)"].fillna("-").tolist() == ["1", "x", "-", "y"]
    assert result.outputs["table"].origins.tolist() == [7, 7, 8, 8]
    assert "'Value' became text" in result.warnings


@pytest.mark.parametrize("keep", ["first", "last"])
def test_duplicates_go_to_the_second_output(keep):
    names = ["species", "sex", "year"]
    result = run_node("duplicate_row_filter", {"columns": names, "keep": keep}, table=PENGUINS)
    groups = PENGUINS.groupby(names, dropna=False)
    kept = groups.head(1) if keep == "first" else groups.tail(1)
    assert_frame_equal(result.table, kept)
    assert_frame_equal(result.duplicates, PENGUINS.drop(kept.index))
    assert result.metrics == {"rows": len(kept), "removed": 344 - len(kept)}


@pytest.mark.parametrize(("keep", "kept"), [("min", [2, 3, 4]), ("max", [1, 3, 4])])
def test_the_duplicate_with_the_least_or_greatest_value_is_kept(keep, kept):
    rows = pd.DataFrame({"who": [*"aaabcaab"], "paid": [None, 9, 2, None, 5, 9, 2, None]})
    result = run_node("duplicate_row_filter", {"keep": keep, "by": "paid"}, table=rows)
    assert result.table.index.tolist() == kept
    with pytest.raises(NodeError, match="set 'by'"):
        run_node("duplicate_row_filter", {"keep": keep}, table=rows)


def test_rows_that_differ_only_in_their_id_are_removed_with_a_warning():
    rows = pd.DataFrame({"id": [1, 1, 2, 3], "x": [5, 5, 5, 6]})
    marked = run_node("column_roles", {"ids": ["id"]}, table=rows).outputs["table"]
    result = run_node("duplicate_row_filter", table=marked)
    assert result.table["id"].tolist() == [1, 3]
    assert "Removed 1 row that differed only" in result.warnings
    assert not run_node("duplicate_row_filter", {"columns": ["x"]}, table=marked).warnings


STUDY = """\
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}}
  first: {type: %s, inputs: {table: read}}
  second: {type: %s, inputs: {table: first}}
  learn: {type: svm_learner, inputs: {table: second}}
  compare: {type: test_and_score, inputs: {models: [learn]}, settings: {folds: 2}}
"""


def test_the_folds_are_dealt_from_the_rows_that_are_kept(examples):
    result = run_yaml(examples, STUDY % ("duplicate_row_filter", "normalizer"))
    assert (
        len(result["compare"].outputs["predictions"]) == len(data("iris").drop_duplicates()) < 150
    )
    assert not [warning for node in result.values() for warning in node.warnings]


def test_a_fitted_step_before_the_filter_is_outside_the_chain_and_the_user_is_told(examples):
    result = run_yaml(examples, STUDY % ("normalizer", "duplicate_row_filter"))
    assert "Remove the duplicates first" in result["second"].warnings[0]
    assert "Leakage: 'first'" in result["compare"].warnings[0]
