"""What is written reads back as it was, is never a formula, and never costs the old file."""

import csv
import datetime
import errno
import os
import zipfile

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow.extend import NodeError, Table
from kernelflow.tables.export import export_table
from tests.support import full_disk, run_node

NODES = {
    "t.csv": "csv",
    "t.tsv": "csv",
    "t.csv.gz": "csv",
    "t.xlsx": "excel",
    "t.parquet": "parquet",
}
TEXTS = [
    "NA",
    "007",
    "1e5",
    " padded ",
    "=1+1",
    "-5 apples",
    "TRUE",
    "a\nb",
    "a\r\nb",
    "1,5",
    "#N/A",
]
TEXTS += ["'", '"', "{=1}", "http://a.b", "<r>a</r>", "_x0041_", "\x07", "😀", "a;b\tc", "-"]
FORMULAS = ["=1+1", "@x", "-A1", "+1+1", "-1-1", " =1", "\t=1", "-\n1+A1", "-5 apples", "\uff1d1"]


def write(path, table, **settings):
    return run_node(f"{NODES[path.name]}_writer", {"path": path, **settings}, table=table)


def read(path, **settings):
    return run_node(f"{NODES[path.name]}_reader", {"path": path, **settings})


cells = {
    "float": st.sampled_from([-0.0, np.inf, -np.inf, 0.1 + 0.2, 5e-324, 1e22]) | st.floats(),
    "integer": st.sampled_from([2**53 + 1, -(2**63)]) | st.integers(-(2**63), 2**63 - 1),
    "text": st.sampled_from(TEXTS)
    | st.text(st.characters(min_codepoint=33, codec="utf-8"), min_size=1).filter(str.strip),
    "flag": st.booleans(),
    "day": st.datetimes(datetime.datetime(1800, 1, 1), datetime.datetime(2200, 1, 1)).map(
        lambda moment: moment.replace(microsecond=moment.microsecond % 2 * 123_000)
    ),
}
TYPES = {"text": "text", "flag": "boolean", "day": "date"}
DTYPES = ["float64", "Int64", "str", "boolean", "datetime64[us]"]
tables = st.lists(st.tuples(*(one | st.none() for one in cells.values())), max_size=5).map(
    lambda rows: (
        pd.DataFrame(
            [(0.5, 1, "plain", True, "2024-01-31"), *rows], columns=list(cells), dtype=object
        )
        .astype(dict(zip(cells, DTYPES, strict=True)))
        .assign(n=1)
    )
)


@pytest.mark.parametrize(
    ("name", "style"),
    [
        ("t.csv", {}),
        ("t.csv.gz", {"decimal": ","}),
        ("t.tsv", {}),
        ("t.xlsx", {}),
        ("t.parquet", {}),
    ],
)
@settings(max_examples=30)
@given(table=tables)
def test_every_value_comes_back(tmp_path_factory, name, style, table):
    path, node = tmp_path_factory.mktemp("t") / name, NODES[name]
    write(path, table, **style, **({"defuse_formulas": False} if node == "csv" else {}))
    found = read(path, **({} if node == "parquet" else {"column_types": TYPES})).table
    pd.testing.assert_frame_equal(
        found.astype({"integer": "Int64", "flag": "boolean"}), table, check_exact=True
    )
    assert repr(found["float"].tolist()) == repr(table["float"].tolist())


@pytest.mark.parametrize("name", NODES)
def test_text_that_looks_like_something_else_comes_back_without_a_setting(tmp_path, name):
    table = pd.DataFrame({"a; b": TEXTS})
    write(tmp_path / name, table, **({"defuse_formulas": False} if NODES[name] == "csv" else {}))
    pd.testing.assert_frame_equal(read(tmp_path / name).table, table)


def test_the_csv_writer_spells_every_type_as_pandas_does(tmp_path):
    table = pd.DataFrame(
        {
            "whole": [1.0, -0.0, np.nan],
            "a, b": pd.array([1, None, 3], dtype="Int64"),
            "flag": pd.array([True, None, False], dtype="boolean"),
            "day": pd.to_datetime(["2024-01-31", None, "2024-02-01"]),
            "text": ['say "hi"', None, "two\nlines"],
        }
    )
    write(tmp_path / "t.csv", table)
    expected = table.to_csv(index=False, lineterminator="\n")
    assert (tmp_path / "t.csv").read_bytes().decode() == expected


def test_a_gzipped_table_is_the_same_file_every_time(tmp_path):
    def written():
        write(tmp_path / "t.csv.gz", pd.DataFrame({"x": [1]}))
        return (tmp_path / "t.csv.gz").read_bytes()

    assert written() == written()


def test_formulas_in_csv_get_an_apostrophe_that_writer_and_reader_both_name(tmp_path):
    harmless = ["+", "--", "-1", "+1.5e-3", "a=b"]
    table = pd.DataFrame({"=name": FORMULAS + harmless, "n": -1})
    assert f"{len(FORMULAS) + 1} texts" in write(tmp_path / "t.csv", table).warnings
    with (tmp_path / "t.csv").open(newline="", encoding="utf-8") as file:
        texts, numbers = zip(*csv.reader(file), strict=True)
    assert list(texts) == [f"'{text}" for text in ["=name", *FORMULAS]] + harmless
    assert set(numbers) == {"n", "-1"}
    found = read(tmp_path / "t.csv")
    assert found.table["'=name"].tolist() == list(texts[1:])
    assert "Its apostrophe was kept" in found.warnings


def test_a_workbook_has_no_formula_and_no_link(tmp_path):
    table = pd.DataFrame({"=name": FORMULAS + TEXTS, "x": np.inf})
    export_table(Table(table), tmp_path / "t.xlsx")
    with zipfile.ZipFile(tmp_path / "t.xlsx") as book:
        sheet = book.read("xl/worksheets/sheet1.xml").decode()
    assert sheet.count("<c ") == sheet.count(' t="s"') == 2 * (len(table) + 1)
    assert "<f" not in sheet
    assert "hyperlink" not in sheet


def test_what_excel_cannot_hold_is_written_as_text_with_a_warning(tmp_path):
    moment = "2024-01-01 00:00:00+00:00"
    table = pd.DataFrame({"id": [2**62 + 1], "at": pd.to_datetime([moment]), "x": [2**53]})
    [warning] = export_table(Table(table), tmp_path / "t.xlsx")
    assert "of 'id', 'at', so" in warning
    assert read(tmp_path / "t.xlsx").table.loc[0].tolist() == [2**62 + 1, moment, 2**53]


LARGE = pd.DataFrame({"x": np.random.default_rng(0).random(2000)})


@pytest.mark.parametrize("name", NODES)
def test_a_full_disk_leaves_the_old_file(tmp_path, name):
    (path := tmp_path / name).write_text("old")
    message = f"Cannot write .*{name}: {os.strerror(errno.EFBIG)}"
    with pytest.raises(NodeError, match=message), full_disk():
        write(path, LARGE)
    with pytest.raises(OSError, match=os.strerror(errno.EFBIG)), full_disk():
        export_table(Table(LARGE), path)
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "old"}


@pytest.mark.parametrize("name", NODES)
def test_the_old_file_is_there_for_a_kill_until_the_new_one_is_whole(tmp_path, monkeypatch, name):
    (path := tmp_path / name).write_text("old")
    seen = []
    monkeypatch.setattr(
        os, "fsync", lambda new: seen.append((path.read_text(), os.fstat(new).st_size))
    )
    write(path, LARGE)
    assert seen == [("old", path.stat().st_size)]


def test_no_kind_of_space_hides_a_formula(tmp_path):
    texts = [f"{one}=1+1" for one in map(chr, range(0x10000)) if one.isspace()]
    assert f"{len(texts)} texts" in write(tmp_path / "t.csv", pd.DataFrame({"x": texts})).warnings
