import gzip
import re
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelflow import NodeError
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
    "excel's sep line": "sep=;\n" + EUROPEAN,
}
WITH_A_NOTE = {
    "a title": ("Iris, as measured\n\n" + CLEAN, "skip_lines", 2),
    "padded titles": ("Iris;;;;\nExported;2024;;;\n;;;;\n" + EUROPEAN, "skip_lines", 3),
    "pandas' index": (IRIS.to_csv(), "row_numbers", True),
    "r's row names": (IRIS.to_csv(index_label=False), "row_numbers", True),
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
        (CLEAN + "1,2\n", "Line 152 .* 2 cells", {"short_rows": True}),
        (CLEAN + '1,2,3,4,"open\n', "line 152 .* not closed", {"quote": ""}),
        (CLEAN + "1,2,3,4,a,b\n", "Line 152 .* 6 cells", None),
        (b"\x89PNG\x00\x00\x01", "not a text file", None),
    ],
)
def test_a_doubtful_file_is_refused_with_the_cause_and_the_cure(read, content, words, cure):
    with pytest.raises(NodeError, match=words) as caught:
        read(content)
    if cure:
        assert next(iter(cure)) in str(caught.value)
        assert len(read(content, **cure).table)


def test_numbers_that_became_text_get_a_warning(read):
    assert "line 4 of the data has 'ten'" in read("n,t\n1,a\n2,b\nten,c\n").warnings
    assert "has '5%'" in read("n,m\n5%,1\n7%,2\n").warnings
    assert not read("n,t\n1,a\n2,b\nten,c\n", column_types={"n": "text"}).warnings


def test_what_the_sample_did_not_show_is_still_read_right(read):
    early = "n,late,words\n" + "1,,\n" * 20_000
    found = read(early + "0.5,7,x\n").table
    assert list(found.iloc[-1]) == [0.5, 7, "x"]
    assert found[["late", "words"]][:-1].isna().all().all()
    with pytest.raises(NodeError, match="line 20002"):
        read(early + "oops,7,x\n")


@given(
    st.lists(
        st.tuples(
            st.floats(allow_nan=False),
            st.integers(-(10**18) + 1, 10**18 - 1),
            st.text('ab,;"\n é=', max_size=6).map(lambda text: f"x{text}"),
        ),
        min_size=1,
        max_size=8,
    ),
    st.sampled_from([{}, {"decimal": ","}, {"delimiter": "tab"}]),
)
def test_what_the_writer_writes_reads_back_exactly(tmp_path_factory, rows, settings):
    table = pd.DataFrame(rows, columns=["float", "integer", "text"])
    path = tmp_path_factory.mktemp("round_trip") / "table.csv"
    run_node("csv_writer", {"path": path, **settings}, table=table)
    found = run_node("csv_reader", {"path": path, "decimal": settings.get("decimal")}).table
    pd.testing.assert_frame_equal(found, table, check_exact=True)


@given(st.text('a1.,;"\t \n\r-', max_size=30))
def test_any_text_is_read_or_refused_in_words(read, text):
    with suppress(NodeError):
        assert len(read(text).table) <= len(text.splitlines())


def test_the_writer_defuses_formulas_and_says_so(tmp_path):
    table = pd.DataFrame({"t": ["=1+1", "@x", "-A1", "+", "-1"], "n": [-1, 2, 3, 4, 5]})
    written = run_node("csv_writer", {"path": tmp_path / "t.csv"}, table=table)
    assert list(pd.read_csv(tmp_path / "t.csv")["t"]) == ["'=1+1", "'@x", "'-A1", "+", "-1"]
    assert "3 texts" in written.warnings
    run_node("csv_writer", {"path": tmp_path / "t.csv", "defuse_formulas": False}, table=table)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "t.csv"), table)


def test_the_writer_spells_every_type_as_pandas_does(tmp_path):
    table = pd.DataFrame(
        {
            "whole": [1.0, -0.0, np.nan],
            "a, b": pd.array([1, None, 3], dtype="Int64"),
            "flag": pd.array([True, None, False], dtype="boolean"),
            "day": pd.to_datetime(["2024-01-31", None, "2024-02-01"]),
            "text": ['say "hi"', None, "two\nlines"],
        }
    )
    run_node("csv_writer", {"path": tmp_path / "t.csv"}, table=table)
    assert (tmp_path / "t.csv").read_bytes().decode() == table.to_csv(
        index=False, lineterminator="\n"
    )
