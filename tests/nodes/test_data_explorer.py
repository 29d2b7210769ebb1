"""The Data Explorer finds each fault that is planted, and none in a clean table."""

import numpy as np
import pandas as pd
import pytest

from tests.support import command, data, run_node

ROWS = 400
RANDOM = np.random.default_rng(5)
CLEAN = pd.DataFrame(
    {
        "size": RANDOM.normal(20, 3, ROWS),
        "age": RANDOM.integers(18, 100, ROWS),
        "city": RANDOM.choice(["Oslo", "Rome", "Bern"], ROWS),
        # Sorted by the target, as many files are.
        "churn": np.repeat(["no", "yes"], [300, 100]),
    }
)
SOME, LEFT = CLEAN.index % 40 == 7, CLEAN["churn"] == "yes"
NOISE = pd.Series(RANDOM.normal(size=ROWS))
COUNTS = pd.Series(RANDOM.integers(0, 30, ROWS))
GIVES_AWAY = "Gives the target away"


def findings(table, target="churn"):
    result = run_node("data_explorer", {"target": target}, table=table)
    assert not result.warnings
    return result.findings


@pytest.mark.parametrize(
    ("cells", "kind", "words"),
    [
        (np.nan, "Empty", "no value"),
        ("same", "Constant", "every row"),
        (RANDOM.permutation(ROWS), "Like an id", "number the rows"),
        ([f"C{row}" for row in range(ROWS)], "Like an id", "nearly every row"),
        (COUNTS.astype("str").mask(SOME, "n/k"), "Numbers as text", "'n/k' in row 7"),
        (RANDOM.choice(["Red", "red ", "blue"], ROWS), "Labels alike", "'red '"),
        ([f"v{row % 60}" for row in range(ROWS)], "Many categories", "60 values"),
        (NOISE.mask(SOME, -np.inf), "Infinite values", "rows 7, 47"),
        (NOISE.mask(SOME, -999), "Code for missing", "-999 in 10 rows"),
        (COUNTS.mask(SOME, 99999), "Code for missing", "99999 in 10 rows"),
        (COUNTS.mask(NOISE > 0, -1), "Code for missing", "is -1 in"),
        (NOISE * 1e5, "Large scale", "Normalizer"),
        (CLEAN["size"], "Duplicate column", "'size'"),
        (CLEAN["city"].map({"Oslo": 7, "Rome": 2, "Bern": 4}), "Duplicate column", "'city'"),
        (NOISE.mask(SOME), "Missing cells", "10 of its 400"),
        (NOISE + 20 * LEFT, GIVES_AWAY, "'churn'"),
        ("r" + (COUNTS + 30 * LEFT).floordiv(2).astype("str"), GIVES_AWAY, "'churn'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_planted_fault_is_the_only_finding(cells, kind, words):
    ((column, found, advice),) = findings(CLEAN.assign(odd=cells)).itertuples(index=False)
    assert (column, found) == ("odd", kind)
    assert words in advice


def test_innocent_columns_are_left_in_peace():
    innocent = CLEAN.assign(
        useful=NOISE + 3 * LEFT, scale=COUNTS - 1, percent=COUNTS[::-1].to_numpy() + 70
    )
    assert findings(innocent).empty


def test_a_date_that_only_one_class_has_gives_it_away():
    days = (pd.Timestamp("2024-01-01") + pd.to_timedelta(COUNTS, "D")).where(LEFT)
    assert findings(CLEAN.assign(left_on=days))["Finding"].tolist() == [GIVES_AWAY, "Missing cells"]


@pytest.mark.parametrize(("only", "words"), [(False, "is missing"), (True, "has a value")])
def test_gaps_give_one_class_of_three_away(only, words):
    rows = CLEAN.assign(overdue=NOISE.where((CLEAN["city"] == "Rome") == only))
    assert f"'overdue' {words} just where 'city' is 'Rome'" in findings(rows, "city")["Advice"][0]


def test_a_curve_of_a_numeric_target_gives_it_away():
    rows = CLEAN.assign(log=np.log(CLEAN["size"]), near=CLEAN["size"] + 1.5 * NOISE)
    assert findings(rows, "size")[["Column", "Finding"]].values.tolist() == [["log", GIVES_AWAY]]


def test_an_encoding_of_the_target_gives_it_away():
    encoded = run_node("one_to_many", {"columns": ["city"]}, table=CLEAN).outputs["table"]
    assert findings(encoded, "city")["Advice"].str.contains("made from 'city'").sum() == 3


def test_duplicate_rows_are_found_under_other_ids_and_a_marked_id_is_no_finding():
    rows = pd.concat([CLEAN, CLEAN[:3]], ignore_index=True).assign(id=RANDOM.permutation(ROWS + 3))
    assert findings(rows)["Finding"].tolist() == ["Like an id", "Duplicate rows"]
    assert "mark the ids and remove them" in findings(rows)["Advice"][1]
    marked = run_node("column_roles", {"ids": ["id"]}, table=rows).outputs["table"]
    (advice,) = findings(marked)["Advice"]
    assert "apart from 'id': 3 rows (rows 400, 401, 402)" in advice


@pytest.mark.parametrize("target", ["churn", None])
def test_a_rare_class(target):
    (advice,) = findings(CLEAN[:312], target)["Advice"]
    assert "'churn' is 'yes' in only 12 of 312 rows" in advice


def test_the_figures_are_those_of_statistics_and_the_bars_count_every_cell():
    rows = data("penguins").assign(name=lambda rows: "p" + (rows.index % 20).astype("str"))
    rows["day"] = pd.to_datetime(rows["year"].astype("str"), format="%Y", utc=True)
    result = run_node("data_explorer", table=rows)
    pd.testing.assert_frame_equal(result.statistics, run_node("statistics", table=rows).statistics)
    bars = result.histograms.groupby("Column")
    assert bars["Count"].sum().to_dict() == rows.count().to_dict()
    mass = bars.get_group("body_mass_g")
    edges = [*mass["From"].astype(float), float(mass["To"].iloc[-1])]
    assert mass["Count"].tolist() == np.histogram(rows["body_mass_g"].dropna(), edges)[0].tolist()


def test_the_terminal_shows_each_kind_of_finding_once_and_then_the_columns(examples):
    (examples / "look.yaml").write_text(
        "nodes:\n  read: {type: csv_reader, settings: {path: data/penguins.csv}}\n"
        "  look: {type: data_explorer, inputs: {table: read}}\n"
    )
    printed = command("run", examples / "look.yaml").stdout
    assert "look: 344 rows, 8 columns, 6 findings" in printed
    assert printed.count("Missing cells") == 1
    assert printed.index("Also in 'bill_depth_mm'") < printed.index("Distinct")
