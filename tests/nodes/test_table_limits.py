"""Small files that hold a great deal are refused before they take the memory."""

import gzip
import zipfile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from kernelflow.extend import NodeError
from kernelflow_nodes.files import parquet_reader
from kernelflow_nodes.files.reading import unpacking
from tests.support import WORKFLOWS, memory_cap, run_node


def refused(node, path, words, **inputs):
    with memory_cap(150), pytest.raises(NodeError, match=words):
        run_node(node, {"path": path}, **inputs)


def test_a_gzip_file_that_unpacks_to_a_gigabyte(tmp_path):
    (tmp_path / "t.gz").write_bytes(gzip.compress(b"0,0\n" * 2**18) * 1_000)
    refused("csv_reader", tmp_path / "t.gz", "unpacks to over 200 MB.*unpack it first")


def test_a_workbook_that_unpacks_hugely(tmp_path, monkeypatch):
    monkeypatch.setattr(unpacking, "MAX_UNPACKED_MB", 10)
    (path := tmp_path / "t.xlsx").write_bytes((WORKFLOWS / "data" / "iris.xlsx").read_bytes())
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/worksheets/sheet2.xml", b" " * 11 * 2**20)
    refused("excel_reader", path, "unpacks to over 10 MB.*save the sheet as CSV")


def sheet_with(path, cell, value):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["x", 1, 2])
        sheet.write(cell, value, book.add_format({"bold": True}))
    return path


@pytest.mark.parametrize(("column", "row"), [("XFD", 1_048_576), ("CA", 70_000)])
def test_a_sheet_with_one_value_far_out(tmp_path, column, row):
    path = sheet_with(tmp_path / "t.xlsx", f"{column}{row}", "stray")
    refused("excel_reader", path, f"only 4 values, but they reach row {row:,} and column {column}")


def test_a_far_cell_that_is_only_formatted_does_no_harm(tmp_path):
    path = sheet_with(tmp_path / "t.xlsx", "XFD40000", None)
    with memory_cap(150):
        assert run_node("excel_reader", {"path": path}).table["x"].tolist() == [1, 2]


def opendocument(path, gap):
    value = '<table:table-cell office:value-type="float" office:value="1"/>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr(
            "content.xml",
            f'<table:table table:name="a"><table:table-row>{value}</table:table-row>'
            f'<table:table-row table:number-rows-repeated="{gap}"></table:table-row>'
            '<table:table-row><table:table-cell table:number-columns-repeated="90"/>'
            f"{value}</table:table-row>"
            # LibreOffice spells out the empty rest of a formatted sheet.
            '<table:table-row table:number-rows-repeated="40000">'
            '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
            "</table:table>",
        )
    return path


def test_an_opendocument_sheet_with_one_value_far_out(tmp_path):
    near = run_node("excel_reader", {"path": opendocument(tmp_path / "near.ods", 1)})
    assert near.table.count().to_dict() == {"Column0": 1, "Column90": 1}
    far = opendocument(tmp_path / "far.ods", 10**6)
    refused("excel_reader", far, "only 2 values, but they reach row 1,000,002 and column CM")


def test_a_parquet_file_of_too_many_cells(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_reader, "MAX_CELLS", 1000)
    pq.write_table(pa.table(dict.fromkeys("ab", pa.repeat(0, 600))), path := tmp_path / "t.parquet")
    refused("parquet_reader", path, "has 1,200 cells.*'columns'")
    assert len(run_node("parquet_reader", {"path": path, "columns": "a"}).table) == 600


@pytest.mark.parametrize("count", [100_001, 3_000_000])
def test_too_many_columns(tmp_path, count):
    (tmp_path / "t.csv").write_text("x," * (count - 1) + "x\n")
    refused("csv_reader", tmp_path / "t.csv", "more than 100,000 columns")


def test_a_wide_table_is_read(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((3, 1500))).add_prefix("gene ")
    table.to_csv(tmp_path / "t.csv", index=False)
    with memory_cap(150):
        assert run_node("csv_reader", {"path": tmp_path / "t.csv"}).table.equals(table)


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame({"x": np.zeros(2**20, np.int8)}),
        pd.DataFrame(np.zeros((1, 16_385))).add_prefix("x"),
        pd.DataFrame({"x": ["😀" * 16_384]}),
        pd.DataFrame({"x" * 32_768: [1]}),
    ],
    ids=["rows", "columns", "text", "name"],
)
def test_a_table_too_large_for_a_sheet(tmp_path, table):
    refused("excel_writer", tmp_path / "t.xlsx", "A worksheet holds.*Use .csv", table=table)
    assert not list(tmp_path.iterdir())
