"""Excel, Parquet and the Table Creator."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from kernelflow.extend import NodeError
from kernelflow.registry import node_class
from tests.support import run_node, run_yaml

TYPED = pd.DataFrame(
    {
        "x": [0.1, np.nan, -1e-20],
        "n": pd.array([1, None, 3]),
        "=text": ["=1+1", "007", None],
        "ok": pd.array([True, None, False]),
        "day": pd.to_datetime(["2024-02-29 00:00", None, "2024-03-01 12:30"]),
    }
)


def workbook(folder, **sheets):
    with xlsxwriter.Workbook(folder / "t.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for place, row in enumerate(rows):
                sheet.write_row(place, 0, row)
    return {"path": folder / "t.xlsx"}


@pytest.mark.parametrize(("kind", "name"), [("excel", "t.xlsx"), ("parquet", "t.parquet")])
def test_every_type_comes_back(tmp_path, kind, name):
    path, rows = {"path": tmp_path / name}, TYPED.assign(id=[1, 2, 3])
    run_node(f"{kind}_writer", path, table=rows)
    result = run_node(f"{kind}_reader", path)
    pd.testing.assert_frame_equal(result.table, rows, check_exact=True)
    reader = node_class(f"{kind}_reader")(**path)
    assert reader.configure()["table"] == result.outputs["table"].schema
    pd.testing.assert_frame_equal(reader.preview().tables["First rows"].to_pandas(), rows)


def test_a_sheet_as_people_make_it(tmp_path):
    rows = [
        ["Survey 2024"],
        [],
        [None, "x", None, "y", "kind"],
        [None, 1.234, None, "2,5", "a"],
        [],
        [None, "NA", None, 3, "b"],
        [None, 2, None, 4, "a"],
    ]
    result = run_node("excel_reader", workbook(tmp_path, data=rows))
    expected = pd.DataFrame({"x": [1.234, np.nan, 2], "y": [2.5, 3, 4], "kind": [*"aba"]})
    pd.testing.assert_frame_equal(result.table, expected)
    assert "'Survey 2024'" in result.warnings


def test_a_stray_word_is_reported_with_its_row(tmp_path):
    rows = [["x", "y"], *([n, n] for n in range(20)), [1, "broken"]]
    with pytest.raises(NodeError, match="row 22 of the sheet has 'broken'"):
        run_node("excel_reader", workbook(tmp_path, data=rows))


def test_a_row_of_totals_is_reported(tmp_path):
    rows = [["kind", "x"], ["a", 1], ["b", 2], ["Total", 3]]
    assert "'Total' in 'kind'" in run_node("excel_reader", workbook(tmp_path, data=rows)).warnings


def test_numbers_with_units_are_reported(tmp_path):
    rows = [["length", "x"], ["39.1 mm", 1], ["40 mm", 2]]
    assert "'length' looks numeric" in run_node("excel_reader", workbook(tmp_path, a=rows)).warnings


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path, blank=[], **{"2024": [["a"], [1]], "last": [["b"], [2]]})
    assert "Read '2024'" in run_node("excel_reader", path).warnings
    for sheet, column in [(2024, "a"), (3, "b"), ("Last", "b")]:
        assert list(run_node("excel_reader", path | {"sheet": sheet}).table) == [column]
    for sheet, message in [("lost", "Did you mean 'last'"), (0, "from 1 to 3"), (1, "is empty")]:
        with pytest.raises(NodeError, match=message):
            run_node("excel_reader", path | {"sheet": sheet})


@pytest.mark.parametrize("reader", ["excel_reader", "parquet_reader"])
def test_another_kind_of_file_is_refused(tmp_path, reader):
    (tmp_path / "t").write_text("x,y\n1,2\n")
    with pytest.raises(NodeError, match="t is damaged, or is not a"):
        run_node(reader, {"path": tmp_path / "t"})


def test_what_excel_cannot_hold_is_written_as_text(tmp_path):
    path = {"path": tmp_path / "t.xlsx"}
    rows = pd.DataFrame({"id": [2**62 + 1], "at": pd.to_datetime(["2024-01-01"], utc=True)})
    assert "'id', 'at'" in run_node("excel_writer", path, table=rows).warnings
    assert run_node("excel_reader", path).table["id"][0] == 2**62 + 1


def test_parquet_types(tmp_path):
    columns = {
        "kind": pa.array(["b"]).dictionary_encode(),
        "price": [Decimal("0.30")],
        "day": [datetime.date(2024, 2, 29)],
        "at": [datetime.time(9, 30)],
        "list": [[1]],
    }
    pq.write_table(pa.table(columns), path := tmp_path / "t.parquet")
    with pytest.raises(NodeError, match="'list' is of type list"):
        run_node("parquet_reader", {"path": path})
    read = run_node("parquet_reader", {"path": path, "columns": list(columns)[:-1]}).table
    assert read.loc[0].tolist() == ["b", 0.3, pd.Timestamp("2024-02-29"), "09:30:00"]


@pytest.mark.parametrize(
    ("index", "columns"),
    [
        (pd.Index([*"abc"], name="who"), {"who": [*"abc"]}),
        (pd.RangeIndex(2020, 2023, name="year"), {"year": [2020, 2021, 2022]}),
        (pd.Index([7, 2, 4]), {}),
    ],
)
def test_a_stored_index(tmp_path, index, columns):
    pd.DataFrame({"x": [1, 2, 3]}, index).to_parquet(path := tmp_path / "t.parquet")
    result = run_node("parquet_reader", {"path": path})
    assert result.table.to_dict("list") == {"x": [1, 2, 3], **columns}
    assert ("left out" in result.warnings) == (not columns)


def test_typed_values_stay_as_typed(tmp_path):
    result = run_yaml(
        tmp_path,
        """
        nodes:
          typed:
            type: table_creator
            settings:
              columns: [x, answer, version]
              rows: [[1e-3, no, 1.10], [null, yes, 007]]
              column_types: {version: text}
        """,
    )
    expected = pd.DataFrame(
        {"x": [0.001, np.nan], "answer": ["no", "yes"], "version": ["1.10", "007"]}
    )
    pd.testing.assert_frame_equal(result["typed"].outputs["table"].to_pandas(), expected)


@pytest.mark.parametrize(
    ("rows", "message"), [([[1], ["one"]], "mixes types"), ([[1, 2]], "Row 1 has 2 values")]
)
def test_mistyped_rows(rows, message):
    with pytest.raises(NodeError, match=message):
        run_node("table_creator", {"columns": ["x"], "rows": rows})
