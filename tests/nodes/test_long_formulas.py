"""Whole numbers beyond 2⁵³ in formulas, filters and rules, against Python's integers."""

import pandas as pd
import pytest

from tests.support import run_node

FIRST = 2**53
IDS = [FIRST, FIRST + 1, FIRST + 2, -FIRST - 1, 7]
ROWS = pd.DataFrame({"id": pd.array([*IDS, None], "Int64"), "near": float(FIRST)})


@pytest.mark.parametrize(
    ("formula", "exact"),
    [
        ("id", lambda n: n),
        ("-id + 2", lambda n: 2 - n),
        ("id * 3 % 10", lambda n: n * 3 % 10),
        ("(id - id % 10) / 10", lambda n: n // 10),
        ("id - 9007199254740993", lambda n: n - FIRST - 1),
        ("max(abs(id), 8)", lambda n: max(abs(n), 8)),
        ("round(floor(id))", lambda n: n),
        ("if(id > 0, id, 0)", lambda n: max(n, 0)),
        ("id == near", lambda n: n == FIRST),
        ("id > 9007199254740992", lambda n: n > FIRST),
    ],
)
def test_a_formula_keeps_every_digit(formula, exact):
    found = run_node("math_formula", {"formula": formula}, table=ROWS)
    *values, last = found.table["result"].tolist()
    assert values == list(map(exact, IDS))
    assert pd.isna(last)
    assert not found.warnings


@pytest.mark.parametrize("formula", ["id / 7", "id + 0.5", "id * id", "coalesce(id, 0.5)"])
def test_rounding_that_cannot_be_helped_gets_a_warning(formula):
    assert "were rounded" in run_node("math_formula", {"formula": formula}, table=ROWS).warnings


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        ("row_filter", {"condition": f"id == {FIRST + 1}"}),
        ("row_filter", {"column": "id", "operator": "equals", "value": FIRST + 1}),
        ("row_filter", {"column": "id", "operator": "one_of", "values": [FIRST + 1, 0.5]}),
        (
            "row_filter",
            {"column": "id", "operator": "between", "value": FIRST + 1, "upper": FIRST + 1},
        ),
        ("rule_row_filter", {"rules": f"$id$ = {FIRST + 1} => TRUE"}),
        ("rule_row_filter", {"rules": f"$id$ IN ({FIRST + 1}, 0.5) => TRUE"}),
    ],
)
def test_a_filter_tells_an_id_from_its_neighbours(node, settings):
    assert run_node(node, settings, table=ROWS).table["id"].tolist() == [FIRST + 1]


def test_rules_pass_an_id_on_or_warn():
    found = run_node("rule_engine", {"rules": "MISSING $id$ => 0\nTRUE => $id$"}, table=ROWS)
    assert found.table["result"].tolist() == [*IDS, 0]
    found = run_node("rule_engine", {"rules": "MISSING $id$ => 0.5\nTRUE => $id$"}, table=ROWS)
    assert "were rounded" in found.warnings
