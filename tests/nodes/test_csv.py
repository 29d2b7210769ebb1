"""What is particular to delimited text. `test_saved_forms` has what sheets share with it."""

import csv
import gzip
import io
import re
from contextlib import suppress
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow import NodeError
from kernelflow_nodes.files.csv_reader import CsvReader
from kernelflow_nodes.files.reading import scanning
from kernelflow_nodes.files.reading.csv_dialect import Dialect
from kernelflow_nodes.files.reading.csv_file import CsvChoices, open_csv
from tests.support import WORKFLOWS, data, run_node

IRIS = data("iris")
CLEAN = (WORKFLOWS / "data" / "iris.csv").read_text()
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(content, name="table.csv", **settings):
        path = tmp_path_factory.mktemp("csv") / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return run_node("csv_reader", {"path": path, **settings})

    return read


SPELLINGS = {
    "semicolons and decimal commas": EUROPEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",", "   "),
    "aligned with spaces to the end": CLEAN.replace(",", "   ").replace("a\n", "a   \n"),
    "a space after each comma": CLEAN.replace(",", ", "),
    "quoted decimal commas": IRIS.to_csv(index=False, decimal=","),
    "everything quoted": re.sub(r"[^,\n]+", r'"\g<0>"', CLEAN),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "empty rows": "\n" + CLEAN.replace("setosa\n", "setosa\n\n,,,,\n", 3) + "\n\n",
    "trailing delimiters": CLEAN.replace("\n", ",\n"),
    "trailing delimiters below the header": CLEAN.replace("a\n", "a,\n").replace("r\n", "r,\n"),
    "empty columns": re.sub(r"(?m)^(.+)$", r",\1,,", CLEAN),
    "mixed line ends": CLEAN.replace("a\n", "a\r\n").rstrip(),
    "a line of spaces": CLEAN.replace("setosa\n", "setosa\n   \n", 1),
    "a space only before what is not quoted": CLEAN.replace(",", ", ").replace(
        " setosa", '"setosa"'
    ),
    "gzipped under another name": gzip.compress(CLEAN.encode()),
    "excel's sep line": "sep=;\n" + EUROPEAN,
}
R_FRAME = IRIS.set_axis((IRIS.index + 1).astype(str))
AS_R = {"quoting": csv.QUOTE_NONNUMERIC}
ORANGE = CLEAN.replace("\n", "\nc,c,c,c,d\n,,,,class\n", 1).replace(",", "\t")
WITH_A_NOTE = {
    "a title": ("Iris, as measured\n\n" + CLEAN, "skip_lines", 2),
    "padded titles": ("Iris;;;;\nExported;2024;;;\n;;;;\n" + EUROPEAN, "skip_lines", 3),
    "pandas' index": (IRIS.to_csv(), "row_numbers", True),
    "pandas' index after concat": (IRIS.set_axis(IRIS.index % 50).to_csv(), "row_numbers", True),
    "r's write.csv": (R_FRAME.to_csv(**AS_R), "row_numbers", True),
    "r's write.csv2": (R_FRAME.to_csv(sep=";", decimal=",", **AS_R), "row_numbers", True),
    "r's write.table": (R_FRAME.to_csv(sep=" ", index_label=False, **AS_R), "row_numbers", True),
    "knime's row ids": (
        IRIS.rename("Row{}".format).to_csv(index_label="row ID", **AS_R),
        "row_numbers",
        True,
    ),
    "orange's types and roles": (ORANGE, "header_rows", 3),
    "units": (CLEAN.replace("\n", "\ncm,cm,cm,cm,\n", 1), "header_rows", 2),
    "comments": ("# Iris, by Fisher\n# 1936\n" + CLEAN, "skip_lines", 2),
    "notes almost as wide": ("By,R. Fisher,Year,1936\nAt,Gaspé,,\n" + CLEAN, "skip_lines", 2),
}


@pytest.mark.parametrize("content", SPELLINGS.values(), ids=SPELLINGS)
def test_a_file_as_people_save_it_reads_like_the_clean_one(read, content):
    found = read(content)
    pd.testing.assert_frame_equal(found.table, IRIS, check_exact=True)
    assert not found.warnings


@pytest.mark.parametrize(("content", "setting", "value"), WITH_A_NOTE.values(), ids=WITH_A_NOTE)
def test_what_is_left_out_is_said_until_a_setting_confirms_it(read, content, setting, value):
    detected, confirmed = read(content), read(content, **{setting: value})
    pd.testing.assert_frame_equal(detected.table, IRIS)
    pd.testing.assert_frame_equal(confirmed.table, IRIS)
    assert setting in detected.warnings
    assert not confirmed.warnings


def test_the_reader_shows_what_it_detected(read):
    found = read(gzip.compress(EUROPEAN.partition("\n")[2].encode()), "iris.csv.gz")
    assert list(found.table) == [f"Column{number}" for number in range(5)]
    np.testing.assert_equal(found.table.to_numpy(), IRIS.to_numpy())
    assert (
        found.metrics.items() >= {"delimiter": "semicolon", "decimal": ",", "header": False}.items()
    )


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ('n,t\n"1,234.5",a\n7,b\n', {"n": [1234.5, 7], "t": ["a", "b"]}),
        ("n;m\n1.234,5;−2\n7;+1 000\n", {"n": [1234.5, 7], "m": [-2, 1000]}),
        ("n\n5,1\n3\n4,25\n", {"n": [5.1, 3, 4.25]}),
        ("name\nNew York\nSan José\n", {"name": ["New York", "San José"]}),
        ("Größe,Art\n1,Käfer\n".encode("cp1252"), {"Größe": [1], "Art": ["Käfer"]}),
        (
            "zip,big\n01234,9007199254740993\n99999,1\n",
            {"zip": ["01234", "99999"], "big": [2**53 + 1, 1]},
        ),
        ('n,t\n1,"a\nb ""c"""\n2, d \n', {"n": [1, 2], "t": ['a\nb "c"', " d "]}),
        ("n,t\n1,TRUE\n2,2024-01-31\n", {"n": [1, 2], "t": ["TRUE", "2024-01-31"]}),
        ("a,a,\n1,2,3\n", {"a": [1], "a (#1)": [2], "Column2": [3]}),
        ("#,t\n1,#x\n", {"#": [1], "t": ["#x"]}),
        ('"a\nb",c\n1,2\n', {"a\nb": [1], "c": [2]}),
        ('"a" "b"\n"x \n y" "z"\n"u" "z"\n', {"a": ["x \n y", "u"], "b": ["z", "z"]}),
        ("n,m\n1.5,Inf\n05,-Inf\n", {"n": [1.5, 5], "m": [np.inf, -np.inf]}),
        ("land,2020,2021,2022\nA,1,2,3\n", {"land": ["A"], "2020": [1], "2021": [2], "2022": [3]}),
        ('n,t\n1,5" nail\n', {"n": [1], "t": ['5" nail']}),
    ],
)
def test_values_are_read_as_they_are_meant(read, content, expected):
    assert read(content).table.to_dict("list") == expected


def test_a_mark_is_missing_in_text_only_if_it_is_among_numbers_too(read):
    assert read("n,t\nNA,NA\n1,b\n").table.isna().to_numpy().tolist() == [
        [True, True],
        [False, False],
    ]
    namibia = read("n,t\n1,NA\n2,DE\n")
    assert list(namibia.table["t"]) == ["NA", "DE"]
    assert "'NA', which was kept as text" in namibia.warnings
    assert read("n,t\n1,NA\n2,DE\n", missing=["NA"]).table["t"].isna().any()


@pytest.mark.parametrize(
    ("content", "words", "cure"),
    [
        (
            CLEAN.replace("4.6,3.1", "4.6,oops"),
            "'sepal_width'.* line 5 .*'oops'",
            {"missing": "oops"},
        ),
        ("a;b\n1,234;x\n2,500;y\n", "'1,234' could be", {"decimal": ","}),
        ("a;b\n1.234;x\n2.500;y\n", "'1.234' could be", {"decimal": "."}),
        (
            "a\tb\n" + "".join(f"1.{n}\t1\n" for n in range(100, 130)) + "5,1\t1",
            "'1.100' could",
            {"decimal": ",", "thousands": ""},
        ),
        ("a,b\n1,'x, y'\n2,z\n3,z\n", "Line 2 .* 3 cells", {"quote": "'"}),
        ("@relation r\n@attribute a real\n@data\n1\n2\n", "Weka's ARFF", {"skip_lines": 3}),
        ("\n<!DOCTYPE html>\n<html>", "is a web page", None),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-30], "cut short", None),
        (CLEAN + "0x1F,2,3,4,a\n", "line 152 .*'0x1F'", None),
        (CLEAN + "1,2\n", "Line 152 .* 2 cells", {"short_rows": True}),
        (CLEAN + '1,2,3,4,"open\n', "line 152 .* not closed", {"quote": ""}),
        (CLEAN + "1,2,3,4,a,b\n", "Line 152 .* 6 cells", None),
        (b"\x89PNG\x00\x00\x01", "not a text file", None),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 40 else "",
)
def test_a_doubtful_file_is_refused_with_the_cause_and_the_cure(read, content, words, cure):
    with pytest.raises(NodeError, match=words) as caught:
        read(content)
    if cure:
        assert next(iter(cure)) in str(caught.value)
        assert len(read(content, **cure).table)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("n,m\n5%,1\n7%,2\n", "'n' looks numeric .* has '5%'"),
        ("n,m\n(5.10),1\n(7.25),2\n3.5,1\n", r"'n' looks numeric .* has '\(5.10\)'"),
        ("n,m\n5.10-,1\n<0.5,2\n3.5,1\n", "'n' looks numeric .* has '5.10-'"),
        ("n,m\n1.5,1\n2,1\n" + "n.d.,2\n" * 9, "'n' looks numeric .* line 4 .*'n.d.'"),
        ("n,m\n1,1\n05,2\n12,1\n", "'n' looks numeric .* line 3 .*'05'"),
        ("n,m\n0.5,1\n9007199254740993,2\n", "line 3 .* read as 9007199254740992.0"),
        ("n,m\n0.5,1\n1e999,2\n", "'1e999', which was read as inf"),
        ("n\tm\n0.875\t1\n5,125\t2\n", "'5,125', which was read as 5125"),
    ],
)
def test_a_number_in_doubt_gets_a_warning_until_its_type_is_set(read, content, words):
    assert re.search(words, read(content).warnings)
    assert not read(content, column_types={"n": "text"}).warnings


def test_a_stray_word_in_the_first_row_does_not_quietly_make_it_a_header(read):
    assert "Set 'header'" in read("oops,3,1,2,setosa\n" + CLEAN.partition("\n")[2]).warnings


def test_a_label_is_not_lost_because_numbers_use_it_as_a_mark(read):
    assert read("n,t\n-,-\n1,+\n2,-\n").table["t"].tolist() == ["-", "+", "-"]


def test_skipped_lines_may_hold_anything(read):
    assert read('"Iris" data\n' + "a;b;c\n" * 300 + CLEAN, skip_lines=301).table.equals(IRIS)


def test_dates_and_booleans_are_read_on_request(read):
    types = {"day": "date", "ok": "boolean"}
    found = read("day,ok\n2024-01-31,TRUE\n2024/2/1 10:30,false\n", column_types=types).table
    assert found["day"].tolist() == [pd.Timestamp(2024, 1, 31), pd.Timestamp(2024, 2, 1, 10, 30)]
    assert found["ok"].tolist() == [True, False]
    with pytest.raises(NodeError, match=r"like 2024-12-31, but line 2 .*'01/02/24'"):
        read("day,ok\n01/02/24,true\n", column_types=types)


EARLY = "n;t\n" + "1;abc\n" * 50_000


@pytest.mark.parametrize(
    ("last", "values", "warning"),
    [
        ("1,5;x", [1.5, "x"], "^$"),
        ("1.234,5;x", [1234.5, "x"], "^$"),
        ("2;Käfer", [2, "Käfer"], "gives 'Käfer'. Set 'encoding'"),
        ("007;x", [7, "x"], "line 50002 .*'007', which was read as 7"),
    ],
)
def test_a_spelling_first_seen_after_50_000_rows_is_read(read, last, values, warning):
    found = read((EARLY + last).encode("cp1252"))
    assert found.table.iloc[-1].tolist() == values
    assert re.search(warning, found.warnings)


@pytest.mark.parametrize(
    ("first", "last", "words"),
    [
        ("1", "oops", "line 50002 .*'oops'.*'missing'"),
        ("1", "1.234", "'1.234' could be .*'decimal'"),
        ("0.5", "1,5", "line 50002 .*'1,5'.*'decimal'"),
    ],
)
def test_a_fault_first_seen_after_50_000_rows_is_named(read, first, last, words):
    with pytest.raises(NodeError, match=words):
        read(EARLY.replace("1", first, 1) + last + ";x")


def test_a_byte_of_another_encoding_beyond_the_sample_is_named(read):
    content = (EARLY.replace("abc", "x" * 90) + "2;Käfer").encode("cp1252")
    with pytest.raises(NodeError, match=r"not utf-8 text, in .*K\\xe4fer'\. Set 'encoding'"):
        read(content)
    assert read(content, encoding="windows-1252").table["t"].iloc[-1] == "Käfer"


def test_lines_are_counted_through_quoted_breaks_and_comments(read):
    rows = '1,"a\n#b"\n#note\n' * 17_000
    assert read("n,t\n" + rows, comment="#").table["t"].tolist() == ["a\n#b"] * 17_000
    with pytest.raises(NodeError, match="line 51002 "):
        read("n,t\n" + rows + "oops,c", comment="#")


def test_what_the_sample_did_not_show_is_still_read_right(read):
    early = "n,late,words\n" + "1,,\n" * 20_000
    found = read(early + "0.5,7,x\n").table
    assert list(found.iloc[-1]) == [0.5, 7, "x"]
    assert found[["late", "words"]][:-1].isna().all().all()


@given(
    st.lists(
        st.lists(st.text("ab1,;|\t'\" \r\né#", max_size=4), min_size=3, max_size=3), max_size=4
    ),
    st.sampled_from(",;\t|"),
    st.sampled_from("\"'"),
    st.sampled_from([csv.QUOTE_ALL, csv.QUOTE_MINIMAL]),
)
def test_cells_come_back_as_python_wrote_them(read, rows, delimiter, quote, quoting):
    rows, text = [[f"x{cell}" for cell in row] for row in rows], io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quotechar=quote, quoting=quoting)
    writer.writerows([["a", "b", "c"], *rows])
    assert read(text.getvalue(), quote=quote).table.to_numpy().tolist() == rows


@settings(max_examples=300)
@given(st.lists(st.sampled_from(["a", '"', '""', '"a,"', ",", ",", " ", "\n", "\r\n", "\r"])))
def test_the_fast_split_agrees_with_the_careful_one(pieces):
    dialect, lines = Dialect(","), list(io.StringIO("a,b\n" + "".join(pieces[:9]), newline=""))
    if columns := dialect.plain_columns("".join(lines).encode(), len(lines), 2):
        by_row = zip(*(column.to_pylist() for column in columns), strict=True)
        assert list(map(list, by_row)) == [row.cells for row in dialect.rows(lines, 1)]


LATE_CELLS = ["a", "", " b ", "é", "a,b", 'say "hi"', "two\nlines", "\r\n\n\n\r", "NA"]


@settings(max_examples=40)
@given(
    st.lists(st.sampled_from(LATE_CELLS), max_size=20),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 4),
    st.integers(1, 2),
)
def test_batches_of_any_size_give_each_row_once_with_its_line(
    tmp_path_factory, cells, ending, size, threads
):
    path, text = tmp_path_factory.mktemp("csv") / "table.csv", io.StringIO(newline="")
    for row in [("n", "word"), *enumerate(["a", "b", *cells])]:
        line = io.StringIO(newline="")
        csv.writer(line).writerow(row)
        text.write(line.getvalue().removesuffix("\r\n") + ending)
    path.write_bytes(text.getvalue().encode())
    file = open_csv(path, CsvChoices.of(CsvReader(path=path, delimiter=",", header=True)))
    found = [
        row
        for batch in file.batches(lambda _: None, size, threads)
        for row in zip(batch.lines, *(one.to_pylist() for one in batch.columns), strict=True)
    ]
    reader = csv.reader(io.StringIO(text.getvalue(), newline=""))
    ends = [(reader.line_num, row) for row in reader]
    assert found == [(before + 1, *row) for (before, _), (_, row) in pairwise(ends)]


@given(st.lists(st.none() | st.text("aN0- \u2003é", max_size=2), max_size=9), st.integers(0, 9))
def test_a_look_at_the_bytes_finds_what_a_look_at_each_cell_does(cells, cut):
    whole, marks = pa.array(cells, pa.string()), ["", "-", "Na", "é"]
    texts = pa.chunked_array([whole[:cut], whole[cut:]])
    assert scanning.among(texts, marks).tolist() == [cell in marks for cell in cells]
    assert scanning.trimmed(texts).to_pylist() == [cell and cell.strip() for cell in cells]
    rows = (row for row, cell in enumerate(cells) if "-" in (cell or ""))
    assert scanning.first_with(texts, "-") == next(rows, -1)


PIECES = [*'a1.,;"\t \n\r-#\0', "NA", "sep=", "1,234", "007", "class", "\n\n", "İnf", "²"]
SETTINGS = [{}, {"header": False}, {"header_rows": 3}, {"skip_lines": 1}, {"row_numbers": True}]
SETTINGS += [{"comment": "#"}, {"quote": ""}, {"quote": ","}, {"skip_empty_rows": False}]


@settings(max_examples=250)
@given(
    st.lists(st.sampled_from(PIECES), max_size=25).map("".join).map(str.encode) | st.binary(),
    st.sampled_from(SETTINGS),
)
def test_any_content_is_read_or_refused_in_words(read, content, chosen):
    with suppress(NodeError):
        assert len(read(content, **chosen).table) <= len(content.splitlines())
