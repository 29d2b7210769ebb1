"""A table, however it was laid out and saved, reads like the clean one."""

import csv
import gzip
import io

import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow import NodeError
from tests.support import run_node, run_yaml

CLEAN = pd.DataFrame(
    {
        "zip": ["01234", "99999", "00501", "10115"] * 3,
        "Größe": [1234.5, -0.25, None, 2_000_000.125] * 3,
        "count": [1, 25_000, 3, -4] * 3,
        "note": ["Müller, Jörg; Köln", 'a "b"\nc', " 5 € ", "=1+1"] * 3,
        "kind": ["x", "y", "y", "x"] * 3,
    }
)
NAMES = list(CLEAN)
FORMS = ["title", "no header", "empty rows", "empty columns", "index", "odd names", "units"]
NUMBER_MARKS = [(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u00a0"), (".", "'")]
# What each form leaves out is said, by way of the setting that confirms it.
SETTING_OF = {"title": "skip_lines", "index": "row_numbers", "units": "header_rows"}


def laid_out(forms):
    """The rows of cells, and the names that the columns should get."""
    header, names = NAMES, NAMES
    if "odd names" in forms:
        header = ["zip", "x", "x", None, "kind"]
        names = ["zip", "x", "x (#1)", "Column", "kind"]
    body = CLEAN.astype(object).where(CLEAN.notna(), None).to_numpy().tolist()
    head = [header] + [[None, "cm", "pieces", None, None]] * ("units" in forms)
    if "no header" in forms:
        head, names = [], ["Column"] * 5
    if "index" in forms:
        head = [[None, *row] for row in head]
        body = [[number, *row] for number, row in enumerate(body)]
    rows = head + body
    if "empty columns" in forms:
        rows = [[*row[:2], None, *row[2:], None] for row in rows]
    blank = [None] * len(rows[0])
    if "empty rows" in forms:
        rows = [[], *rows[:5], blank, [], *rows[5:], blank]
    title = [["Survey, 2024"], ["Exported", "today", *blank[2:]], []] * ("title" in forms)
    return title + rows, names


def spelt(cell, marks):
    if not isinstance(cell, int | float):
        return cell
    return f"{cell:,}".translate({ord("."): marks[0], ord(","): marks[1]})


def save_text(path, rows, marks=(".", ""), delimiter=",", end="\n", encoding="utf-8"):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\r\n")
    writer.writerows([spelt(cell, marks) for cell in row] for row in rows)
    content = text.getvalue().replace("\r\n", end).encode(encoding)
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    return "csv_reader"


def save_sheet(path, rows, marks=None):
    with xlsxwriter.Workbook(path, {"strings_to_formulas": False, "in_memory": True}) as book:
        sheet = book.add_worksheet()
        for place, row in enumerate(rows):
            sheet.write_row(place, 0, [spelt(cell, marks) if marks else cell for cell in row])
    return "excel_reader"


def check(save, path, forms, *options):
    rows, names = laid_out(forms)
    found = run_node(save(path, rows, *options), {"path": path})
    assert [name.rstrip("0123456789") for name in found.table] == names
    pd.testing.assert_frame_equal(found.table.set_axis(NAMES, axis=1), CLEAN, check_exact=True)
    for form, setting in SETTING_OF.items():
        assert (setting in found.warnings) == (form in forms)


each_format = pytest.mark.parametrize(
    ("save", "name"), [(save_text, "t.csv"), (save_sheet, "t.xlsx")], ids=["csv", "excel"]
)
some_forms = st.sets(st.sampled_from(FORMS)).map(
    lambda forms: forms - {"index", "odd names", "units"} if "no header" in forms else forms
)


@each_format
@pytest.mark.parametrize("form", FORMS)
def test_each_layout(tmp_path, save, name, form):
    check(save, tmp_path / name, {form})


@settings(max_examples=120)
@given(
    st.sampled_from(["t.csv", "t.tsv", "t.csv.gz"]),
    some_forms,
    st.sampled_from(NUMBER_MARKS),
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_any_mixture_as_text(tmp_path_factory, name, forms, marks, delimiter, end, encoding):
    check(save_text, tmp_path_factory.mktemp("t") / name, forms, marks, delimiter, end, encoding)


@given(some_forms, st.none() | st.sampled_from(NUMBER_MARKS))
def test_any_mixture_as_a_sheet(tmp_path_factory, forms, marks):
    check(save_sheet, tmp_path_factory.mktemp("t") / "t.xlsx", forms, marks)


@each_format
def test_an_ambiguous_number_names_the_setting_that_settles_it(tmp_path, save, name):
    path = {"path": tmp_path / name}
    reader = save(path["path"], [["x", "t"], ["1,234", "a"], ["2,500", "b"]])
    with pytest.raises(NodeError, match=r"'1,234' could be .* Set 'decimal'"):
        run_node(reader, path)
    assert run_node(reader, path | {"decimal": ","}).table["x"].tolist() == [1.234, 2.5]
    assert run_node(reader, path | {"decimal": "."}).table["x"].tolist() == [1234, 2500]


@each_format
@pytest.mark.parametrize("count", [2, 5, 9, 10, 200])
def test_a_stray_word_is_reported_with_its_row(tmp_path, save, name, count):
    rows = [["x", "y", "kind"], *([n / 2, n, "ab"[n % 2]] for n in range(count))]
    rows[-1][0] = "oops"
    reader = save(tmp_path / name, rows)
    read = run_yaml(tmp_path, f"nodes: {{r: {{type: {reader}, settings: {{path: {name}}}}}}}")["r"]
    # Among ten values or more, it stops the node.
    [message] = read.warnings if count < 10 else [str(read.error)]
    assert "Column 'x'" in message
    assert f" {count + 1} of the {'data' if save is save_text else 'sheet'} has 'oops'" in message
