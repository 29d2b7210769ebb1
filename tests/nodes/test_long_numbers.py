"""Ids that a float would round stay exact, or their column is named."""

import datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from kernelflow import NodeError
from tests.nodes.test_public_forms import FILES, read_file
from tests.support import run_node, run_yaml

SIGNED, UNSIGNED = 2**62 + 1, 2**63 + 1


def test_ids_from_two_formats_are_joined_and_written(tmp_path):
    left, right = read_file("ids.csv").table, read_file("ids.parquet", "parquet").table
    joined = run_node("joiner", {"keys": ["id"]}, left=left, right=right)
    run_node("csv_writer", {"path": tmp_path / "t.csv"}, table=joined.table)
    lines = (tmp_path / "t.csv").read_text().split()
    assert lines == ["id,a,b", *(f"{SIGNED + a},{a},{a + 10}" for a in range(4))]
    assert not joined.warnings


@pytest.mark.parametrize("first", [SIGNED, -SIGNED, UNSIGNED])
@pytest.mark.parametrize("end", ["", ".0"])
@pytest.mark.parametrize(
    ("reader", "text"),
    [
        ("csv", "id,n\n{},1\n,2\n{},3\n"),
        ("json", '[{{"id": {}}}, {{}}, {{"id": {}}}]'),
        ("arff", "@relation r\n@attribute id integer\n@data\n{}\n?\n{}\n"),
    ],
    ids=["csv", "json", "arff"],
)
def test_ids_are_read_exactly(tmp_path, reader, text, first, end):
    (tmp_path / "t").write_text(text.format(f"{first}{end}", f"{first + 1}{end}"))
    found = run_node(f"{reader}_reader", {"path": tmp_path / "t"})
    assert (found.table["id"].tolist(), found.warnings) == ([first, pd.NA, first + 1], "")


@pytest.mark.parametrize("other", [str(2**64), f"{2**64}.0", "-1"])
def test_ids_that_no_integer_holds_stay_text(tmp_path, other):
    (tmp_path / "t").write_text(f"id,n\n{UNSIGNED},1\n{other},2\n")
    assert run_node("csv_reader", {"path": tmp_path / "t"}).table["id"].tolist() == [
        str(UNSIGNED),
        other,
    ]


@pytest.mark.parametrize("number", [SIGNED, f"{SIGNED}.0", "1e-400"])
@pytest.mark.parametrize(
    ("reader", "text"),
    [
        ("csv", "x1,n\n0.5,1\n{},2\n"),
        ("json", '{{"x1": 0.5}}\n{{"x1": {}}}'),
        ("arff", "@relation r\n@attribute x1 real\n@data\n0.5\n{}\n"),
        ("libsvm", "1 1:0.5\n1 1:{}\n"),
    ],
    ids=["csv", "json", "arff", "libsvm"],
)
def test_a_reader_that_must_round_names_the_column(tmp_path, reader, text, number):
    (tmp_path / "t").write_text(text.format(number))
    warnings = run_node(f"{reader}_reader", {"path": tmp_path / "t"}).warnings
    assert "'x1'" in warnings
    assert f"was read as {float(number)!r}" in warnings


def test_a_sheet_has_rounded_its_ids(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["id", SIGNED, 7])
    assert (
        "ids in 'id' were rounded"
        in run_node("excel_reader", {"path": tmp_path / "t.xlsx"}).warnings
    )


def test_typed_numbers_that_lose_something(tmp_path):
    rows = f"[[1.1, 1e-400, {UNSIGNED}], [1.10, 1.5, 1]]"
    node = f"{{type: table_creator, settings: {{columns: [a, b, c], rows: {rows}}}}}"
    made = run_yaml(tmp_path, f"nodes: {{t: {node}}}")["t"]
    assert [warning.partition(", which")[0] for warning in made.warnings] == [
        "Column 'a' has '1.1', '1.10'",
        "Column 'b' has '1e-400'",
    ]
    assert made.outputs["table"].column("c").tolist() == [UNSIGNED, 1]


def ids(values, dtype, **others):
    return pd.DataFrame({"id": pd.array(values, dtype), **others})


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (ids([SIGNED, SIGNED + 1], "int64"), ids([SIGNED + 1, UNSIGNED], "uint64")),
        (ids([SIGNED, -1], "int64"), ids([SIGNED + 1, None], "UInt64")),
        (ids([SIGNED, SIGNED + 1], "int64"), ids([3, None], "float64")),
    ],
)
def test_ids_of_two_types_stay_exact_together(first, second):
    ones, others = ([int(one) for one in rows["id"].dropna()] for rows in (first, second))
    stacked = run_node("concatenate", first=first, second=second)
    assert (stacked.table["id"].dropna().tolist(), stacked.warnings) == (ones + others, "")
    joined = run_node("joiner", {"keys": ["id"], "join": "full"}, left=first, right=second).table
    assert sorted(joined["id"].dropna().tolist()) == sorted({*ones, *others})


def test_ids_that_cannot_stay_exact_together_are_named():
    first, second = ids([SIGNED, SIGNED + 1], "int64"), ids([0.5, 2.0**62], "float64")
    assert "Column 'id'" in run_node("concatenate", first=first, second=second).warnings
    joined = run_node("joiner", {"keys": ["id"]}, left=first, right=second)
    assert (len(joined.table), "The key 'id'" in joined.warnings) == (0, True)


def test_parquet_as_databases_write_it(tmp_path):
    grades = run_node("parquet_reader", {"path": FILES / "plain-strings.parquet"}).table
    assert (grades.shape, list(grades["grade"])) == ((4, 2), ["low", "high", "très bon", "low"])
    far = [datetime.datetime(1, 1, 1), datetime.datetime(9999, 12, 31, 23, 59, 59)]
    near = pd.to_datetime(["2024-01-01 00:00:00.000000001", None])
    keys = pa.array([Decimal(SIGNED), None], pa.decimal128(38, 0))
    stored = pa.table({"far": far, "near": near, "id": keys, "blob": [b"\xff", b"a"]})
    path = {"path": tmp_path / "t.parquet"}
    pq.write_table(stored, path["path"], use_deprecated_int96_timestamps=True, store_schema=False)
    with pytest.raises(NodeError, match="'blob' is of type binary"):
        run_node("parquet_reader", path)
    found = run_node("parquet_reader", path | {"columns": ["far", "near", "id"]}).table
    assert [found[name].tolist() for name in found] == [far, list(near), [SIGNED, pd.NA]]
