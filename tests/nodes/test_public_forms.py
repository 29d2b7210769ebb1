"""The forms in which public data sets come. `files` has a small one of each kind."""

import bz2
import gzip
import io
import lzma
import struct
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kernelflow import NodeError
from kernelflow_nodes.files.reading.binary_sheets import xlsb_errors
from tests.support import run_node, run_yaml

FILES = Path(__file__).parent / "files"
BOATS = {"length": [9.5, 10.5, 11.5, 12.5], "crew": [2, 3, 4, 2], "kind": [*"abab"]}


def read_file(name, reader="csv", **settings):
    return run_node(f"{reader}_reader", {"path": FILES / name, **settings})


@pytest.fixture
def read(tmp_path):
    def read(content, reader="csv", **settings):
        (tmp_path / "t").write_bytes(content if isinstance(content, bytes) else content.encode())
        return run_node(f"{reader}_reader", {"path": tmp_path / "t", **settings})

    return read


@pytest.mark.parametrize(
    ("name", "names", "first_row", "warning"),
    [
        ("codes.data", None, ["K10", 6, "K20", "K30", "K40", 410, "K50", "K60", 1], ""),
        ("boats.data", None, [9.5, 2, 310, 1, "grey heron"], ""),
        ("answers.data", None, ["east", "y", "n", "?", "often"], "'missing'"),
        ("comma-names.txt", "width height count", [0.5, 0, 0], ""),
        ("savetxt.txt", "depth flow gain", [0.5, 0, 10], ""),
        ("tickets.csv", "ticket price", ["48213", 4.25], ""),
        ("table.zip", "width height grade", None, ""),
    ],
)
def test_a_file_is_read_with_only_its_path(name, names, first_row, warning):
    found = read_file(name)
    unnamed = [f"Column{number}" for number in range(len(first_row or ()))]
    assert (list(found.table), len(found.table)) == (names.split() if names else unnamed, 12)
    assert first_row in (None, found.table.iloc[0].tolist())
    assert warning in found.warnings
    assert bool(warning) == bool(found.warnings)


@pytest.mark.parametrize(
    ("name", "words", "cure", "cell"),
    [
        (
            "messages.tsv",
            "set 'quote' to",
            {"quote": ""},
            '"free tickets for the first ten callers',
        ),
        ("cp1250.csv", "gives 'jab³ko'. Set 'encoding'", {"encoding": "cp1250"}, "jabłko"),
        ("wells.csv", "column 'well'", {"column_types": {"well": "text"}}, "2E2"),
    ],
)
def test_a_doubt_names_the_setting_that_settles_it(name, words, cure, cell):
    doubtful, settled = read_file(name), read_file(name, **cure)
    assert words in doubtful.warnings
    assert next(iter(cure)) in doubtful.warnings
    assert "dose" not in doubtful.warnings
    assert (len(settled.table), settled.warnings) == (12, "")
    assert cell in settled.table.to_numpy()


LAYOUTS = {
    "doubled tabs": "length\tcrew\tkind\n9.5\t\t2\ta\n10.5\t3\tb\n11.5\t4\t\t\ta\n12.5\t2\tb\n",
    "tabs or spaces": "length crew\tkind\n9.5\t2 a\n 10.5 \t3\tb \n11.5  4  a\n12.5\t2\tb\t\n",
    "decimal commas and spaces": "length crew kind\n9,5 2 a\n10,5 3 b\n11,5 4 a\n12,5 2 b\n",
    "quoted and spaced names": '"length", "crew", "kind"\n9.5,2,a\n10.5,3,b\n11.5,4,a\n12.5,2,b\n',
    "spaced rows": 'length,crew,kind\n9.5, 2, "a"\n10.5, 3, b\n11.5, 4, a\n12.5, 2, b\n',
    "commas only in the names": "length,crew,kind\n9.5\t2\ta\n10.5\t3\tb\n11.5\t4\ta\n12.5\t2\tb\n",
    "a mark before the names": "#length crew kind\n9.5 2 a\n10.5 3 b\n11.5 4 a\n12.5 2 b\n",
}
PLAIN = "length,crew,kind\n9.5,2,a\n10.5,3,b\n11.5,4,a\n12.5,2,b\n"
SPACED = PLAIN.replace(",", " ")
WITH_A_NOTE = {
    "spaces only in the names": (PLAIN.replace(",", " ", 2), "header", True),
    "remarks": ("# Seen in the harbour in May\n# By us\n# " + SPACED, "skip_lines", 2),
    "a wide title": ("The boats that we saw in May\n" + SPACED, "skip_lines", 1),
    "orange's lists": (PLAIN.replace("\n", "\nc,2 3 4,a b\n,,class\n", 1), "header_rows", 3),
    "orange without roles": (PLAIN.replace("\n", "\nc,c,d\n,,\n", 1), "header_rows", 3),
    "a source": (PLAIN + "Source: the harbour master\n", "footer_rows", 1),
    "padded notes": (PLAIN + ",,\nNotes,,\n* Estimated,,\n,,\n", "footer_rows", 2),
    "a wide note": (SPACED + "\nCounted by the harbour master in May\n", "footer_rows", 1),
    "numpy's footer": (SPACED + "# 4 boats\n", "footer_rows", 1),
}


@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_a_layout_reads_like_the_clean_file(read, text):
    found = read(text)
    assert (found.table.to_dict("list"), found.warnings) == (BOATS, "")


@pytest.mark.parametrize(("text", "setting", "value"), WITH_A_NOTE.values(), ids=WITH_A_NOTE)
def test_lines_that_describe_the_table_are_left_out_with_a_word(read, text, setting, value):
    detected, confirmed = read(text), read(text, **{setting: value})
    assert detected.table.to_dict("list") == confirmed.table.to_dict("list") == BOATS
    assert f"Set '{setting}" in detected.warnings
    assert not confirmed.warnings


@pytest.mark.parametrize("delimiter", " ,\t")
def test_what_numpy_writes(read, delimiter):
    numbers, text = np.random.default_rng(0).normal(size=(9, 3)), io.StringIO()
    np.savetxt(text, numbers, delimiter=delimiter, header=delimiter.join("xyz"), footer="the end")
    found = read(text.getvalue())
    pd.testing.assert_frame_equal(found.table, pd.DataFrame(numbers, columns=[*"xyz"]))
    assert "note below the table ('# the end')" in found.warnings


def test_a_note_is_found_far_below_the_sample_and_in_a_sheet(read, tmp_path):
    assert len(read("x,y\n" + "1,2\n" * 11_000 + "Source: us\n").table) == 11_000
    rows = pd.DataFrame({"day": [*pd.date_range("2024", periods=5).astype(str), "Source: us"]})
    run_node("excel_writer", {"path": tmp_path / "t.xlsx"}, table=rows.assign(x=[*range(5), None]))
    found = run_node("excel_reader", {"path": tmp_path / "t.xlsx"})
    assert (len(found.table), "note below the table" in found.warnings) == (5, True)


def test_a_last_row_that_may_be_data_is_not_left_out(read):
    text = "land,x,y\nChad,1,2\nMali,3,4\nPeru,5,6\nTogo"
    assert read(text + ",,\n").table["land"].iloc[-1] == "Togo"
    with pytest.raises(NodeError, match=r"Line 5 .* note below the table, set 'footer_rows'"):
        read(text)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("size tint form\nbig red ball\nwee blue cube\nbig red cone\n", ["size", "tint", "form"]),
        ("boat name    crew\ngrey heron   2\npetrel       3\nauk  4\n", ["boat name", "crew"]),
        ("address\n12 Elm Road\n7 Oak Lane\n9 Ash Way\n", ["address"]),
        ("time\tnote\n1\ta  b\n2\t\n3\tc d\n", ["time", "note"]),
        ("a\tb\tc\n1\t\t3\n\t5\t6\n7\t8\t\n", ["a", "b", "c"]),
        ("# of rooms,price\n1,2\n3,4\n", ["# of rooms", "price"]),
        ("[mm],[kg]\n1,2\n3,4\n", ["[mm]", "[kg]"]),
        ("<DATE>,<OPEN>\n1,2\n3,4\n", ["<DATE>", "<OPEN>"]),
        ('n,home\n1,"Elm Road, 5\nLeeds"\n2,York\n', ["n", "home"]),
        ("house,n\n12 Elm,1\n7 Oak,2\n9 Ash,3\n15,4\n", ["house", "n"]),
        ("n,m\n1E+05,38.5\n2E+05,38.50\n5E-03,39.00\n", ["n", "m"]),
        ("phone,n\n555 1234,1\n555 9876,2\n", ["phone", "n"]),
    ],
)
def test_text_is_split_where_it_is_meant_to_be_and_without_a_warning(read, text, columns):
    found = read(text)
    assert (list(found.table), found.warnings) == (columns, "")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("size tint\nbig red\nwee blue\nbig red\n", "read as one cell. Set 'delimiter'"),
        ("a\t\tb\tc\n1\t2\t\t3\n4\t\t5\t6\n", "split at each tab.* Set 'delimiter'"),
        ("q,rare,x\n" + "a,y,x\nb,n,z\n" * 3, "Set 'header'"),
        ('label,text\nham,"hi\nspam,win\nham,5"\nham,bye\nspam,now\n', "set 'quote'"),
        ('text,n\n"hi,1\nwin,2\n5",1\nbye,3\nnow,2\n', "set 'quote'"),
        ("é,n\né,1\n".encode() + b"\xff,2\n", "'encoding'"),
        ("well,n\n1234,1\n12E3,2\n5678,3\n", "'well'.*'12E3'.*'column_types'"),
        ("n,t\n1,a\n2, a\n3,b\n", "' a', whose spaces were kept. Set 'trim"),
        ("mass,n\n12,1\n15,2\nnot weighed,3\n17,4\n", "'mass' looks numeric"),
        ("size,n\n12 GB,1\n15 GB,2\n1 TB,3\n", "'size' looks numeric"),
        ("size,n\n12,1\n15,1\n1K,1\n9,1\n2K,1\n7,1\n", "'size' looks numeric"),
        ("n,m\n1.5,1\n6.2\x1a,2\n", r"has '6.2\\x1a'"),
        ("n,k\n1,'-1'\n2,'1'\n", "single quotes, which were kept. Set 'quote'"),
        ("0.5,1.5,0.5\n", "Line 1 was taken for data"),
        ("k,n\n" + "a,1\n" * 4 + "Notes\n* Estimated\n", r"below the table \('Notes', '\* Est"),
        ("part,n\n1.1,1\n1.2,2\n1.10,3\n", "has '1.1' and line 4 .* '1.10', which are one number"),
        ("p,n\n0.5,1\n0.000,1\n1e-400,2\n", "line 4 .*'1e-400', which was read as 0.0"),
    ],
)
def test_what_the_file_cannot_settle_is_said(read, text, words):
    assert pd.Series([read(text).warnings]).str.contains(words).item()


@pytest.mark.parametrize(
    ("cells", "order", "dates"),
    [
        (["31.01.2024", "5.2.2024"], None, ["2024-01-31", "2024-02-05"]),
        (["31/01/2024 17:05", "", "2024-02-05"], None, ["2024-01-31 17:05", None, "2024-02-05"]),
        (
            ["1/31/2024 12:05 AM", "2/5/2024 1:00:30 pm"],
            None,
            ["2024-01-31 0:05", "2024-02-05 13:00:30"],
        ),
        (["01/02/2024"], "day_first", ["2024-02-01"]),
        (["01/02/2024"], "month_first", ["2024-01-02"]),
    ],
)
def test_dates_with_the_year_last(read, cells, order, dates):
    text = "day,n\n" + "".join(f"{cell},1\n" for cell in cells)
    found = read(text, column_types={"day": "date"}, date_order=order).table
    assert found["day"].tolist() == list(map(pd.Timestamp, dates))


def test_the_order_of_day_and_month_is_never_guessed(read):
    types = {"column_types": {"day": "date"}}
    days = read_file("days.csv", **types).table["day"].astype(str).tolist()
    assert days == ["2024-01-31", "2024-02-05", "2024-03-17", "2024-04-02"]
    for second in ("03/04/2024", "13/04/2024,1\n04/13/2024"):
        with pytest.raises(NodeError, match="could be swapped"):
            read(f"day,n\n01/02/2024,1\n{second},1\n", **types)
    with pytest.raises(NodeError, match="line 2 of the data has '31/01/2024'"):
        read("day,n\n31/01/2024,1\n", **types, date_order="month_first")


def zipped(content, *others):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in ("data/", "data/t.csv", "__MACOSX/data/._t.csv", "data/.DS_Store", *others):
            archive.writestr(name, content if name.endswith("t.csv") else b"")
    return packed.getvalue()


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, zipped])
@pytest.mark.parametrize(
    ("reader", "name"),
    [
        ("csv", "tickets.csv"),
        ("libsvm", "zero-train.libsvm"),
        ("arff", "plants.arff"),
        ("json", "plants.json"),
    ],
)
def test_a_packed_file_reads_like_its_content(read, pack, reader, name):
    packed = pack((FILES / name).read_bytes())
    pd.testing.assert_frame_equal(read(packed, reader).table, read_file(name, reader).table)
    with pytest.raises(NodeError, match="cut short"):
        read(packed[:-12], reader)


def tarred():
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(FILES / "days.csv", "days.csv")
    return packed.getvalue()


@pytest.mark.parametrize(
    ("reader", "content", "words"),
    [
        ("csv", "plants.json", "Use the JSON Reader"),
        ("csv", b'{"a": 1}\n{"a": 2}\n', "JSON Lines"),
        ("csv", '[{"a":1},{"a":2}]'.encode("utf-16"), "Use the JSON Reader"),
        ("csv", b"[[1, 2],\n [3, 4]]", "Use the JSON Reader"),
        ("csv", b"<rows>\n<row x='1'/>\n</rows>", "is XML"),
        ("csv", "plants.arff", "Use the ARFF Reader"),
        ("csv", "ranked.svmlight", "Use the LIBSVM Reader"),
        ("csv", tarred(), "tar archive"),
        ("csv", zipped(b"x", "t.names"), "holds 2 files: 'data/t.csv', 't.names'. Unpack it"),
        ("excel", "xml-2003.xls", "in Excel 2003's XML format. Open it"),
        ("excel", "plants.json", "Use the JSON Reader"),
        ("arff", "days.csv", "use the CSV Reader"),
        ("json", "plants.arff", "Use the ARFF Reader"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_another_format_is_named(read, reader, content, words):
    with pytest.raises(NodeError, match=words):
        read(content if isinstance(content, bytes) else (FILES / content).read_bytes(), reader)


@pytest.mark.parametrize("name", ["errors.xls", "errors.ods"])
def test_error_cells_as_libreoffice_saves_them(name):
    found = read_file(name, "excel")
    np.testing.assert_allclose(found.table["ratio"], [1 / 2, np.nan, 5 / 6, np.nan])
    assert "2 cells with an error such as #DIV/0! became missing: 'C3', 'C5'" in found.warnings


def test_error_cells_in_the_records_of_xlsb():
    def record(kind, *numbers, texts=()):
        body = struct.pack(f"<{len(numbers)}I", *numbers)
        body += b"".join(struct.pack("<I", len(one)) + one.encode("utf-16-le") for one in texts)
        return bytes([kind, 1, len(body)] if kind > 127 else [kind, len(body)]) + body

    with zipfile.ZipFile(io.BytesIO(), "w") as book:
        book.writestr("xl/_rels/workbook.bin.rels", '<r><r Id="rId1" Target="one.bin"/></r>')
        book.writestr("xl/workbook.bin", record(156, 0, 1, texts=["rId1", "Käfer"]))
        cells = [record(0, 4), record(2, 0, 0, 6), record(3, 1, 0, 7), record(0, 5), record(11, 2)]
        book.writestr("xl/one.bin", b"".join(cells))
        assert (xlsb_errors(book, "Käfer"), xlsb_errors(book, "other")) == ([(4, 1), (5, 2)], None)


def test_query_ids_are_no_feature():
    found = read_file("ranked.svmlight", "libsvm")
    assert (list(found.table), len(found.table)) == (["x1", "x2", "x3", "label"], 12)
    assert "'query_ids'" in found.warnings
    kept = read_file("ranked.svmlight", "libsvm", query_ids=True)
    assert (kept.table["qid"].tolist(), kept.warnings) == ([1] * 4 + [2] * 4 + [3] * 4, "")


@pytest.mark.parametrize(("train", "test"), [("train", "test"), ("scale", "apply")])
def test_a_test_file_that_happens_not_to_use_feature_0(tmp_path, train, test):
    text = f"""
        nodes:
          train: {{type: libsvm_reader, settings: {{path: '{FILES / "zero-train.libsvm"}'}}}}
          test: {{type: libsvm_reader, settings: {{path: '{FILES / "zero-test.libsvm"}'}}}}
          scale: {{type: normalizer, inputs: {{table: train}}, settings: {{exclude: [label]}}}}
          apply: {{type: normalizer_apply, inputs: {{model: scale.model, table: test}}}}
          learn: {{type: svm_learner, inputs: {{table: {train}}}, settings: {{target: label}}}}
          predict: {{type: predictor, inputs: {{model: learn, table: {test}}}}}
        """
    error = run_yaml(tmp_path, text)["predict"].error
    assert "training file counts its features from 0, set 'first_feature: 0'" in str(error)
    predicted = run_yaml(tmp_path, text, {"test.first_feature": 0})["predict"].outputs["table"]
    assert predicted.column("Prediction (label)").tolist() == [-1, 1, 1, -1]
