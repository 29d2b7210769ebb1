"""Rules, against their meaning worked out row by row; and what computed columns give away."""

import operator

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from kernelflow.extend import NodeError, Table
from tests.modelling.studies import blobs, frame_of, predicting, ran, study, warnings_of
from tests.support import run_node

ROWS = pd.DataFrame(
    {
        "a": [1, 2, None, -1.5, None, 2],
        "b": [2, 2, 1, None, None, 0],
        "the city": ["Oslo", "Rome", None, "oslo", "a/b", "O.\nx"],
        "flag": pd.array([True, False, None, True, False, None], "boolean"),
        "day": pd.to_datetime(["2024-01-01", "2024-06-01", None, *["2025-01-01"] * 3]),
    }
)
SIGNS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
JOINTS = {"AND": "&", "XOR": "^", "OR": "|"}


def outcomes(rules, table=ROWS, **settings):
    cells = run_node("rule_engine", {"rules": rules, **settings}, table=table).table["result"]
    return [None if pd.isna(cell) else cell for cell in cells]


def compare(sign, left, right):
    if pd.isna(left) or pd.isna(right):
        return pd.isna(left) and pd.isna(right) and "=" in sign
    return SIGNS[sign](left, right)


# Each condition as a rule has it, and in Python, whose &, ^ and | bind in the same order.
OPERANDS = st.sampled_from([("$a$", "a"), ("$b$", "b"), ("2", "2"), ("-1.5", "-1.5")])
SIMPLE = st.builds(
    lambda x, sign, y: (f"{x[0]} {sign} {y[0]}", f"compare('{sign}', {x[1]}, {y[1]})"),
    OPERANDS,
    st.sampled_from(list(SIGNS)),
    OPERANDS,
) | st.sampled_from([("MISSING $a$", "(a != a)"), ("NOT $b$ IN (0, 1)", "(b not in (0, 1))")])
CONDITIONS = st.recursive(
    SIMPLE,
    lambda inner: (
        st.builds(lambda x: (f"NOT ({x[0]})", f"(not ({x[1]}))"), inner)
        | st.builds(
            lambda x, joint, y: (f"{x[0]} {joint} {y[0]}", f"{x[1]} {JOINTS[joint]} {y[1]}"),
            inner,
            st.sampled_from(list(JOINTS)),
            inner,
        )
    ),
    max_leaves=5,
)


@hypothesis_settings(max_examples=20)
@given(st.lists(CONDITIONS, min_size=1, max_size=2))
def test_the_first_rule_that_holds_gives_the_outcome(conditions):
    def first(row):
        holds = [eval(code, {"compare": compare, **row}) for _, code in conditions]
        return holds.index(True) if any(holds) else None

    rules = "\n".join(f"{text} => {place}" for place, (text, _) in enumerate(conditions))
    numbers = ROWS[["a", "b"]]
    assert outcomes(rules, numbers) == list(map(first, numbers.to_dict("records")))


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        ('$the city$ LIKE "O*"', [0, 5]),
        ('$the city$ LIKE "?.*"', [5]),
        ('$the city$ MATCHES "[Oo]sl|Rome"', [1]),
        (r"$the city$ = /a\/b/", [4]),
        ('$the city$ IN ("Rome", "Oslo")', [0, 1]),
        ('NOT $the city$ = "Oslo"', [1, 2, 3, 4, 5]),
        ('$the city$ < "P"', [0, 5]),
        ("$flag$", [0, 3]),
        ("$flag$ = FALSE", [1, 2, 4, 5]),
        ("MISSING $flag$", [2, 5]),
        ("$a$ IN ($b$, 1)", [0, 1, 4]),
        ('$day$ <= "2024-06-01"', [0, 1]),
        ("$a$<Infinity AND $a$>1e-3", [0, 1, 5]),
        ('$$ROWINDEX$$ = 0 OR $$ROWID$$ = "Row2"', [0, 2]),
    ],
)
def test_conditions(condition, rows):
    found = outcomes(f"// A comment\r\n\r\n{condition} => TRUE\r\n")
    assert [place for place, cell in enumerate(found) if cell] == rows


@pytest.mark.parametrize(
    ("other", "expected"),
    [("$b$", [7, 2, 1]), ("TRUE", [7, 1, 1]), ('"x"', ["7", "x", "x"]), ("0.5", [7, 0.5, 0.5])],
)
def test_outcomes_take_a_type_that_holds_them_all(other, expected):
    assert outcomes(f"$a$ = 1 => 7\nTRUE => {other}", ROWS[:3]) == expected


@pytest.mark.parametrize("count", [0, 1])
def test_hardly_any_rows(count):
    assert outcomes('$the city$ LIKE "O*" AND $a$ IN (1) => $b$', ROWS[:count]) == [2] * count


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("// nothing", "no rule yet"),
        ("TRUE => 1\n$a$ != 1 => 2", "line 2 .* character 5: .*Write NOT"),
        ("$a$ > 1 and $b$ > 1 => 2", "AND in capitals"),
        ("$a$ > 1", "line ends where => and an outcome"),
        ("$city$ = 1 => 2", "no column 'city'.*'the city'"),
        ('$a$ = "1" => 2', "compares a number with text"),
        ("$a$ => 2", "no condition"),
        ('$a$ LIKE "1*" => 2', "needs text"),
        ('$the city$ MATCHES "a)|(b" => 2', "cannot take this pattern"),
        ("TRUE => $a$ + 1", "Math Formula"),
        ("TRUE => 1 // the rest", "line of its own"),
        ("(" * 200 + "TRUE" + ")" * 200 + " => 1", "levels deep"),
    ],
)
def test_a_mistake_is_named_with_its_place(rules, message):
    with pytest.raises(NodeError, match=message):
        outcomes(rules)


def test_rows_that_slip_through_get_a_warning():
    unmatched = run_node("rule_engine", {"rules": "$a$ > 1 => 1"}, table=ROWS)
    assert "No rule holds for 2 rows (rows 0, 3)" in unmatched.warnings
    assert unmatched.metrics == {"unmatched": 4}
    rules = "$a$ > 1 => 1\nTRUE => 0"
    assert "also took 2 rows" in run_node("rule_engine", {"rules": rules}, table=ROWS).warnings
    assert not run_node("rule_engine", {"rules": f"MISSING $a$ => 2\n{rules}"}, table=ROWS).warnings


def test_the_filter_keeps_what_the_first_rule_that_holds_calls_true():
    def kept(rules, **settings):
        return list(
            run_node("rule_row_filter", {"rules": rules, **settings}, table=ROWS).table.index
        )

    rules = "$b$ = 0 => FALSE\n$a$ > 0 => TRUE"
    assert (kept(rules), kept(rules, keep="others")) == ([0, 1], [2, 3, 4, 5])
    assert kept("$$ROWINDEX$$ <= 2 => TRUE") == [0, 1]
    with pytest.raises(NodeError, match="must be TRUE or FALSE"):
        kept("TRUE => 1")


def test_rules_that_count_rows_cannot_be_in_a_chain(tmp_path):
    nodes = {
        "rules": ("rule_engine", "read", {"rules": "TRUE => $$ROWINDEX$$"}),
        "svm": ("svm_learner", "rules"),
        "whole": ("pipeline", {"model": "svm"}),
    }
    (problem,) = study(tmp_path, nodes, read=blobs(20)).validate()
    assert "$$ROWINDEX$$ depends on the other rows" in problem.message


def test_a_target_made_by_rules_is_tuned_and_predicted_from_rows_without_it(tmp_path):
    rules = '$price$ > ${limit} => "dear"\nTRUE => "cheap"'
    nodes = {
        "rules": ("rule_engine", "read", {"rules": rules, "column": "band"}),
        "svm": ("svm_learner", "rules", {"features": ["x", "z"]}),
        "tuned": ("tuner", {"model": "svm"}, {"folds": 2, "ranges": {"svm.overlap_penalty": [1]}}),
        **predicting("tuned"),
    }
    rows = blobs(40)
    run = ran(tmp_path, nodes, read=rows, new=rows[["x", "z"]], variables={"limit": 570})
    found = frame_of(run, "predict")
    banded = rows[["x", "z"]].assign(band=np.where(rows["price"] > 570, "dear", "cheap"))
    model = run_node("svm_learner", table=banded).model
    expected = run_node("predictor", model=model, table=banded).table
    assert found["Prediction (band)"].equals(expected["Prediction (band)"])
    assert not warnings_of(run, "predict")
    # Nothing says what these rows truly are, though the last rule would take them.
    assert "band" not in found or found["band"].isna().all()


def formula(text, column, **settings):
    return "math_formula", {"formula": text, "column": column, **settings}


BAND = "rule_engine", {"rules": "$price$ > 570 => 1\nTRUE => 0", "column": "band"}
BINS = "binner", {"columns": ["price"], "naming": "numbers"}


@pytest.mark.parametrize(
    ("steps", "target", "message"),
    [
        ([formula("price / z", "ratio")], "price", "'price' went into 'ratio'"),
        ([formula("x + price", "x", replace=True)], "price", "'price' went into 'x'"),
        ([BAND, formula("band * x", "x", replace=True)], "price", "went into 'x', 'band'"),
        ([BINS], "price", "went into 'price (binned)'"),
        ([formula("ln(price)", "log")], "log", "computed from 'price' alone"),
        ([formula("ln(price)", "log"), formula("2 * log", "t")], "t", "from 'price' alone"),
        ([BAND], "band", "computed from 'price' alone"),
        ([formula("x * z", "product")], "price", None),
        ([formula("price / z", "ratio")], "ratio", None),
        ([formula("ln(price)", "price", replace=True)], "price", None),
        ([formula("price / z", "price", replace=True)], "price", None),
        ([("lag", {"columns": ["price"]}), formula("2 * $price(-1)$", "twice")], "price", None),
    ],
)
def test_a_column_that_gives_the_target_away_gets_a_warning(steps, target, message):
    table = Table(blobs(20))
    for step in steps:
        table = run_node(*step, table=table).outputs["table"]
    warnings = run_node("kernel_ridge_regression", {"target": target}, table=table).warnings
    assert message in warnings if message else "Leakage" not in warnings


@pytest.mark.parametrize(
    ("step", "learner", "target"),
    [
        (formula("x * z", "product"), "kernel_ridge_regression", "product"),
        (("lag", {"columns": ["x"]}), "kernel_ridge_regression", "price"),
        (("binner", {"columns": ["x"]}), "kernel_nearest_neighbours", "y"),
        (("category_to_number", {"columns": ["y"]}), "kernel_ridge_regression", "price"),
    ],
)
def test_of_appended_columns_only_a_formulas_becomes_the_target_unasked(step, learner, target):
    table = run_node(*step, table=blobs(20)).outputs["table"]
    assert run_node(learner, table=table).metrics["target"] == target
