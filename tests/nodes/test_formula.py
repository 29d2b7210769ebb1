import math
from decimal import ROUND_HALF_UP, Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow.extend import NodeError
from kernelflow_nodes.formula.parsing import MAX_DEPTH, MAX_LENGTH
from tests.support import memory_cap, run_node

ROWS = pd.DataFrame(
    {
        "x": [1, 2, 4],
        "y z": [0.5, np.nan, 2],
        "t": ["a", None, "it's"],
        "day": pd.to_datetime(["2024-01-01", "2025-01-01", None]),
    }
)
seeded = settings(derandomize=True, max_examples=100, deadline=None, database=None)


def computed(formula):
    result = run_node("math_formula", {"formula": formula}, table=ROWS).table["result"]
    return [None if pd.isna(cell) else cell for cell in result]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("1 + 2 * x - x / 2", [2.5, 4, 7]),
        ("-x^2 + 2^3^2 * 2**-9", [0, -3, -15]),
        ("$y z$ ^ 0", [1, None, 1]),
        ("round(x / 2) + round(-1.005, 2) * 0 + MAX(x, 3, PI) * 0", [1, 1, 2]),
        ("if(x >= 2 AND not t = 'a', 'big', \"small\")", ["small", None, "big"]),
        ("t == 'it''s' || x = 2", [False, True, True]),
        ("coalesce($y z$, 0) + is_missing(t)", [0.5, 1, 2]),
        ("day < '2024-06-01'", [True, False, None]),
        ("contains(t, 's')", [False, None, True]),
        ("length(trim(lower(t))) * row_number()", [1, None, 12]),
        ("+".join(["1"] * 500), [500] * 3),
    ],
    ids=lambda value: str(value)[:30],
)
def test_results(formula, expected):
    assert computed(formula) == expected


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("", "ends where a value"),
        ("(x", "closing bracket"),
        ("y z", r"\$its name\$"),
        ("X + 1", "Did you mean 'x'"),
        ("t + 1", "needs numbers"),
        ("t > 1", "cannot mix"),
        ("x and x", "needs a condition"),
        ("1 < x < 3", "chained"),
        ("log(x)", "log10 or ln"),
        ("sqrt(x, 2)", "takes 1 value, not 2"),
        ("day > 'soon'", "needs a date"),
        ("day > 'now'", "needs a date"),
        ("day > '01/02/2024'", "needs a date"),
        ("__import__('os')", "no function"),
        ("x.__class__", "no column"),
        ("(" * (MAX_DEPTH + 1) + "x" + ")" * (MAX_DEPTH + 1), "50 levels"),
        ("-" * 5000 + "x", "50 levels"),
        ("1" * (MAX_LENGTH + 1), "10,000 characters"),
    ],
    ids=lambda value: value[:30],
)
def test_mistakes_are_named(formula, message):
    with memory_cap(100), pytest.raises(NodeError, match=message):
        computed(formula)


def test_an_undefined_result_is_missing_and_reported():
    result = run_node("math_formula", {"formula": "1 / (x - 2)"}, table=ROWS)
    assert result.table["result"].isna().tolist() == [False, True, False]
    assert "1 row (row 1)" in result.warnings


def test_a_column_is_replaced_only_on_request():
    chosen = {"formula": "x * 2", "column": "x"}
    with pytest.raises(NodeError, match="replace: true"):
        run_node("math_formula", chosen, table=ROWS)
    assert run_node("math_formula", chosen | {"replace": True}, table=ROWS).table["x"].tolist() == [
        2,
        4,
        8,
    ]


arithmetic = st.recursive(
    st.sampled_from(["x", "2.0", "0.5", "7.0"]),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from("+-*"), inner).map(" ".join),
        st.sampled_from(["({})", "-{}", "abs({})", "{} / 4.0", "{} % 3.0", "({}) ** 2"]).flatmap(
            lambda form: inner.map(f"{form} + 1.0".format)
        ),
    ),
    max_leaves=8,
)


@seeded
@given(arithmetic)
def test_arithmetic_agrees_with_python(formula):
    assert computed(formula) == pytest.approx([eval(formula, {"x": float(x)}) for x in ROWS["x"]])


@given(st.integers(-(10**13), 10**13), st.integers(0, 8), st.integers(-6, 8))
def test_rounding_agrees_with_decimal_arithmetic(digits, places, kept):
    number = Decimal(digits * 10 + 5).scaleb(-places)
    expected = float(number.quantize(Decimal(1).scaleb(-kept), ROUND_HALF_UP))
    assert computed(f"round({number}, {kept})")[0] == expected


logic = st.recursive(
    st.tuples(st.just("x"), st.sampled_from(["<", ">=", "==", "!="]), st.sampled_from("124")).map(
        " ".join
    ),
    lambda inner: st.one_of(
        st.tuples(inner, st.sampled_from(["and", "or"]), inner).map(" ".join),
        inner.map("not {}".format),
        inner.map("({})".format),
    ),
    max_leaves=5,
)


@given(logic)
def test_conditions_agree_with_python(formula):
    assert computed(formula) == [eval(formula, {"x": x}) for x in ROWS["x"]]


PIECES = [
    *"()+-*/^%,<=!$'\".1xt ",
    "if(",
    "min(",
    "coalesce(",
    "round(",
    " and ",
    "day",
    "1e999",
    "true",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=8).map("".join) | st.text(max_size=20))
def test_any_text_gives_a_column_or_a_message(formula):
    try:
        result = computed(formula)
    except NodeError:
        return
    assert len(result) == 3
    assert math.inf not in result
