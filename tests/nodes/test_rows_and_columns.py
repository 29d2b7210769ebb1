from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kernelflow.extend import NodeError, Table
from kernelflow.registry import node_class
from tests.support import data, memory_cap, run_node

PENGUINS = data("penguins")
ROWS = pd.DataFrame(
    {
        "n": [3, 1, np.nan, 2],
        "t": ["ab", "b.c", "a", None],
        "d": pd.date_range("2024-01-01", periods=4, tz="UTC"),
    }
)


@pytest.mark.parametrize(
    ("settings", "kept"),
    [
        ({"column": "t", "value": "a"}, [2]),
        ({"column": "n", "operator": "not_equals", "value": 1}, [0, 3]),
        ({"column": "n", "value": 1, "keep": "others"}, [0, 2, 3]),
        ({"column": "n", "operator": "between", "value": 2, "upper": 3}, [0, 3]),
        ({"column": "n", "operator": "one_of", "values": [1, 2]}, [1, 3]),
        ({"column": "t", "operator": "contains", "value": "."}, [1]),
        ({"column": "t", "operator": "like", "value": "a*"}, [0, 2]),
        ({"column": "t", "operator": "regex", "value": "a|b"}, [2]),
        ({"column": "t", "operator": "missing"}, [3]),
        ({"column": "d", "operator": "at_least", "value": "2024-01-03"}, [2, 3]),
        ({"condition": "n > 1 and row_number() > 1"}, [3]),
    ],
)
def test_row_filter(settings, kept):
    assert run_node("row_filter", settings, table=ROWS).table.index.tolist() == kept


def test_row_filter_notices_a_misspelt_value():
    result = run_node("row_filter", {"column": "species", "value": "adelie"}, table=PENGUINS)
    assert "Did you mean 'Adelie'?" in result.warnings


@pytest.mark.parametrize(
    ("node", "settings", "message"),
    [
        ("row_filter", {"column": "n", "value": "many"}, "'many' is not"),
        ("row_filter", {"column": "n"}, "needs 'value'"),
        ("row_filter", {"condition": "n + 1"}, "not true or false"),
        ("row_filter", {"column": "t", "operator": "regex", "value": "("}, "regular expression"),
        ("column_filter", {"pattern": "z*"}, "No column is left"),
        ("column_renamer", {"names": {"n": "t"}}, "Two columns"),
        ("string_to_number", {"columns": "t"}, r"3 rows \(rows 0, 1, 2\)"),
        ("group_by", {"columns": "t"}, "of type text"),
    ],
)
def test_mistakes_are_named(node, settings, message):
    with pytest.raises(NodeError, match=message):
        run_node(node, settings, table=ROWS)


def test_columns_are_picked_and_swapped():
    picked = run_node(
        "column_filter", {"pattern": "*_mm", "exclude": "bill_depth_mm"}, table=PENGUINS
    )
    assert list(picked.table) == ["bill_length_mm", "flipper_length_mm"]
    swapped = run_node("column_renamer", {"names": {"n": "t", "t": "n", "d": 2024}}, table=ROWS)
    assert list(swapped.table) == ["t", "n", "2024"]


def test_numbers_survive_being_text():
    rows = pd.DataFrame(
        {"x": [1, 0.1 + 0.2, np.nan, 1e-300], "n": pd.array([2**62 + 1, None, 0, -1])}
    )
    both = {"columns": ["x", "n"]}
    texts = run_node("number_to_string", both, table=rows).table
    assert texts["x"][0] == "1"
    pd.testing.assert_frame_equal(
        run_node("string_to_number", both, table=texts).table, rows, check_exact=True
    )


def test_numbers_in_another_style():
    chosen = {"columns": "x", "decimal": ",", "thousands": ".", "invalid": "missing"}
    result = run_node(
        "string_to_number", chosen, table=pd.DataFrame({"x": [" 1.234,5", "NA", "?!"]})
    )
    np.testing.assert_equal(result.table["x"].to_numpy(), [1234.5, np.nan, np.nan])
    assert "(row 2): '?!'" in result.warnings


def test_sorting_is_stable_and_keeps_ids():
    chosen = {"columns": ["island", "year"], "per_column": {"year": "descending"}}
    expected = sorted(PENGUINS.index, key=lambda row: (PENGUINS.island[row], -PENGUINS.year[row]))
    assert run_node("sorter", chosen, table=PENGUINS).table.index.tolist() == expected


def test_shuffle_gives_the_order_of_java():
    rows = pd.DataFrame({"x": range(10)})
    assert run_node("shuffle", table=rows).table["x"].tolist() == [4, 6, 2, 1, 7, 9, 8, 5, 3, 0]


def test_equal_size_sampling_draws_the_fewer_of_kept_and_dropped():
    # Java's generator with seed 42 gives 0, 3, 8, 4, 0, 5 for nextInt(10).
    def kept(small):
        rows = pd.DataFrame({"y": ["a"] * 10 + ["b"] * small})
        return run_node("equal_size_sampling", table=rows).table.query("y == 'a'").index.tolist()

    assert kept(3) == [0, 3, 8]
    assert kept(5) == [1, 2, 6, 7, 9]


@pytest.mark.parametrize("join", ["inner", "left", "right", "full"])
def test_joins_agree_with_pandas(join):
    random = np.random.default_rng(0)
    left, right = (
        pd.DataFrame(
            {"a": random.integers(0, 6, 20), "b": random.choice([*"xyz"], 20), "v": range(20)}
        )
        for _ in "lr"
    )
    joined = run_node("joiner", {"keys": ["a", "b"], "join": join}, left=left, right=right).table
    expected = left.merge(
        right, join.replace("full", "outer"), ["a", "b"], suffixes=("", " (right)")
    )
    pd.testing.assert_frame_equal(
        *(
            one.astype(expected.dtypes).sort_values(list(one), ignore_index=True)
            for one in (joined, expected)
        )
    )


def test_joined_rows_keep_their_origins_and_missing_keys_match_nothing():
    left = Table(pd.DataFrame({"k": ["a", None]}), origins=np.array([10, 11]))
    right = Table(
        pd.DataFrame({"k": [None, "a", "a"], "v": [1, 2, 2**62 + 1]}),
        origins=np.array([20, 21, 22]),
    )
    joined = run_node("joiner", {"join": "full"}, left=left, right=right)
    assert joined.outputs["table"].origins.tolist() == [21, 22, 11, 20]
    assert joined.table["v"].tolist() == [2, 2**62 + 1, pd.NA, 1]
    assert "Left out 1 left row" in run_node("joiner", left=left, right=right).warnings


def test_branches_reunite_by_row_id():
    joined = run_node("joiner", {"match": "row_ids"}, left=ROWS[["n"]][1:], right=ROWS[["t"]][::-1])
    pd.testing.assert_frame_equal(joined.table, ROWS[["n", "t"]][1:])


@pytest.mark.parametrize(("rows", "columns"), [(10_000, 1), (1_000, 100)])
def test_a_join_that_multiplies_is_refused(rows, columns):
    table = pd.DataFrame(np.ones((rows, columns))).add_prefix("x")
    with memory_cap(100), pytest.raises(NodeError, match=f"{rows**2:,} rows"):
        run_node("joiner", {"keys": "x0"}, left=table, right=table)


def test_concatenate_keeps_types_beside_gaps():
    first, second = pd.DataFrame({"x": [1], "ok": [True]}), pd.DataFrame({"x": [2.5]})
    result = run_node("concatenate", first=first, second=second)
    assert result.table.to_dict("list") == {"x": [1, 2.5], "ok": [True, None]}
    assert "Only one table has 'ok'" in result.warnings
    with pytest.raises(NodeError, match="number in the first table and text"):
        run_node("concatenate", first=first, second=second.astype("str"))


def test_group_by():
    chosen = {
        "groups": "sex",
        "per_column": {"body_mass_g": ["mean", "sd"], "island": "unique_count"},
    }
    groups = run_node("group_by", chosen, table=PENGUINS).table
    mass = PENGUINS.body_mass_g[PENGUINS.sex == "male"].to_numpy()
    assert groups["Rows"].tolist() == [165, 168, 11]
    assert groups.loc[1].tolist()[2:] == pytest.approx([mass.mean(), mass.std(ddof=1), 3])
    whole = run_node("group_by", {"aggregation": "sum"}, table=ROWS).table
    assert whole.to_dict("list") == {"Rows": [4], "Sum(n)": [6]}


@pytest.mark.parametrize(
    ("cells", "how", "result", "words"),
    [
        ([1, np.inf, 2], "mean", np.inf, ""),
        ([1, -np.inf, 2], "sum", -np.inf, ""),
        ([1, np.inf, 2], "median", 2, ""),
        ([np.nan, np.nan], "mean", np.nan, ""),
        ([np.inf], "sd", np.nan, ""),
        ([np.inf, -np.inf], "mean", np.nan, "'Mean(x)' is undefined, and so missing, in 1 group"),
        ([1, np.inf], "variance", np.nan, "'Variance(x)' is undefined"),
        ([1e308, 1e308], "sum", np.inf, "'Sum(x)' overflowed in 1 group where 'x' has huge"),
    ],
)
def test_group_by_over_infinities(cells, how, result, words):
    rows = pd.DataFrame({"g": [None] * len(cells) + ["a", "a"], "x": [*cells, 1.0, 1.0]})
    found = run_node("group_by", {"groups": ["g"], "aggregation": how}, table=rows)
    np.testing.assert_equal(found.table.iloc[1, -1], result)
    assert words in found.warnings
    assert bool(words) == bool(found.warnings)


def test_statistics():
    result = run_node("statistics", table=PENGUINS)
    row, mass = (
        result.statistics.set_index("Column").loc["body_mass_g"],
        PENGUINS.body_mass_g.dropna(),
    )
    expected = [
        2,
        4050,
        stats.tstd(mass),
        stats.skew(mass, bias=False),
        stats.kurtosis(mass, bias=False),
    ]
    assert row[["Missing", "Median", "SD", "Skewness", "Kurtosis"]].tolist() == pytest.approx(
        expected
    )
    assert result.categories.loc[0].tolist() == ["species", "Adelie", 152, 152 / 344]


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        ("row_filter", {"condition": "t == 'a'"}),
        ("math_formula", {"formula": "n + 1"}),
        ("sorter", {"columns": "n"}),
        ("shuffle", {}),
        ("group_by", {"groups": "t"}),
        ("string_to_number", {"columns": "t"}),
    ],
)
def test_no_rows_give_no_rows(node, settings):
    assert run_node(node, settings, table=ROWS[:0]).table.empty


def test_dates_of_two_time_zones_stay_dates_when_concatenated():
    oslo = ROWS.assign(d=ROWS["d"].dt.tz_convert("Europe/Oslo"))
    stacked = run_node("concatenate", first=ROWS, second=oslo).table["d"]
    assert stacked.dtype == ROWS["d"].dtype
    assert stacked.tolist() == ROWS["d"].tolist() * 2
    with pytest.raises(NodeError, match=r"with a time zone cannot be mixed .* 'd'"):
        run_node("concatenate", first=ROWS, second=ROWS.assign(d=ROWS["d"].dt.tz_localize(None)))


def test_dates_are_compared_in_their_own_time_zone():
    oslo = ROWS.assign(d=ROWS["d"].dt.tz_convert("Europe/Oslo"))
    for test in (
        {"column": "d", "value": "2024-01-02 01:00"},
        {"column": "d", "value": "2024-01-02T00:00Z"},
        {"condition": "d == '2024-01-02 01:00'"},
    ):
        assert run_node("row_filter", test, table=oslo).table.index.tolist() == [1]
    joined = run_node("joiner", {"keys": "d", "join": "full"}, left=oslo[:2], right=ROWS[1:])
    assert joined.table["d"].equals(oslo["d"])
    naive = ROWS.assign(d=ROWS["d"].dt.tz_localize(None))
    with pytest.raises(NodeError, match="time zone"):
        run_node("joiner", {"keys": "d"}, left=naive, right=ROWS)
    with pytest.raises(NodeError, match="time zone"):
        run_node("row_filter", {"column": "d", "value": "2024-01-02T00:00Z"}, table=naive)


def test_a_sum_neither_wraps_around_nor_makes_up_a_zero():
    rows = pd.DataFrame({"g": [None, "a", "a"], "big": [1, 2**62, 2**62], "x": [1, np.nan, np.nan]})
    sums = run_node("group_by", {"groups": "g", "aggregation": "sum"}, table=rows).table
    np.testing.assert_equal(sums[["Sum(big)", "Sum(x)"]].to_numpy(), [[2.0**63, np.nan], [1, 1]])


AWKWARD = pd.DataFrame(
    {
        "Rows": [np.inf, 1e308, 1e308],
        "index": pd.array([2**62, None, 2**62]),
        "$ [a]\n*": ["a", None, "a"],
        "e": pd.array([True, None, False]),
        "day": pd.to_datetime(["2024-01-01", None, "2024-01-03"]),
    }
)


def careless_uses(table, name):
    one, quoted = {"table": table}, f"${name.replace('$', '$$')}$"
    for node in ("sorter", "number_to_string", "string_to_number", "column_filter"):
        yield node, {"columns": [name, name]}, one
    for operator in ("at_most", "like"):
        yield "row_filter", {"column": name, "operator": operator, "value": "1"}, one
    for aggregation in ("sum", "sd", "max", "unique_count"):
        yield "group_by", {"groups": name, "columns": name, "aggregation": aggregation}, one
    yield "equal_size_sampling", {"column": name}, one
    yield "math_formula", {"formula": f"coalesce({quoted}, {quoted})"}, one
    yield "statistics", {}, {"table": table[[name]]}
    yield "joiner", {"keys": name, "join": "full"}, {"left": table, "right": AWKWARD}
    yield "concatenate", {}, {"first": table[[name]], "second": AWKWARD}


@pytest.mark.parametrize(
    "table",
    [AWKWARD, AWKWARD[:0], AWKWARD.mask(np.ones(AWKWARD.shape, bool))],
    ids=["odd values", "no rows", "all missing"],
)
def test_any_column_gives_the_promised_table_or_a_message(table):
    done = 0
    for node, settings, inputs in (use for name in table for use in careless_uses(table, name)):
        with suppress(NodeError):
            outputs = run_node(node, settings, **inputs).outputs
            schemas = {port: Table(frame).schema for port, frame in inputs.items()}
            promised = node_class(node).model_validate(settings).configure(**schemas)
            assert promised == {port: one.schema for port, one in outputs.items()}, (node, settings)
            done += 1
    assert done > 50
