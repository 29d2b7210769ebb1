"""The ARFF Reader and the JSON Reader."""

import io
import json
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.io import arff

from kernelflow import NodeError
from kernelflow.registry import node_class
from tests.nodes.test_public_forms import FILES, read_file
from tests.support import data, run_node

HEAD = "@relation r\n@attribute x real\n@attribute k {no,yes}\n@attribute s string\n@data\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    def read(reader, text, **settings):
        (path := tmp_path_factory.mktemp(reader) / "t").write_bytes(text.encode())
        return run_node(f"{reader}_reader", {"path": path, **settings})

    return read


def rows(found):
    return found.table.astype(object).where(found.table.notna(), None).to_numpy().tolist()


def test_plants_in_arff():
    found = read_file("plants.arff", "arff")
    assert (list(found.table), found.warnings) == (["leaf length", "petals", "plot", "habit"], "")
    assert rows(found) == [
        [4.5, 5, "1", "low shrub"],
        [None, 4, "2", "tree"],
        [6.25, 6, "3", "tree"],
        [3, 5, "1", None],
    ]


def test_plants_in_json():
    found = read_file("plants.json", "json")
    assert (list(found.table), found.warnings) == (["length", "petals", "habit", "wild"], "")
    assert rows(found) == [
        [4.5, 5, "low shrub", True],
        [None, 4, "tree", False],
        [6.25, 6, "tree", True],
        [3, 5, None, False],
    ]
    assert [dtype.kind for dtype in found.table.dtypes] == [*"fiOb"]


@pytest.mark.parametrize("reader", ["arff", "json"])
def test_the_preview_has_the_first_rows(reader):
    shown = node_class(f"{reader}_reader")(path=FILES / f"plants.{reader}").preview()
    assert (
        shown.tables["First rows"].to_pandas().equals(read_file(f"plants.{reader}", reader).table)
    )


def test_arff_agrees_with_scipy(read):
    penguins = data("penguins").select_dtypes("number").assign(kind=data("penguins")["species"])
    kinds = ["numeric"] * (penguins.shape[1] - 1) + [f"{{{','.join(set(penguins['kind']))}}}"]
    head = "".join(map("@attribute {} {}\n".format, penguins, kinds))
    text = f"@relation r\n{head}@data\n{penguins.to_csv(index=False, header=False, na_rep='?')}"
    theirs = pd.DataFrame(arff.loadarff(io.StringIO(text))[0])
    theirs["kind"] = theirs["kind"].str.decode("ascii").astype("str")
    pd.testing.assert_frame_equal(read("arff", text).table, theirs, check_dtype=False)


@pytest.mark.parametrize(
    ("line", "row"),
    [
        ("1 , yes\t'a, b' % remark", [1, "yes", "a, b"]),
        (r"-1e3,'no','it\'s \\ \n \% \101 {'", [-1000, "no", "it's \\ \n % A {"]),
        ('?,?,"?"', [None, None, "?"]),
        ("NaN,no,''", [None, "no", ""]),
        ("1,no,très\xa0bon", [1, "no", "très\xa0bon"]),
        ("{2 'a b'}", [0, "no", "a b"]),
        ("{0 ?, 1 yes, 2 '}'}", [None, "yes", "}"]),
    ],
)
def test_arff_values_as_weka_reads_them(read, line, row):
    found = read("arff", f"{HEAD}{line}\r\n7,yes,z")
    assert (rows(found), found.warnings) == ([row, [7, "yes", "z"]], "")


def test_what_arff_leaves_open_is_said(read):
    text = HEAD + "{}\n1,no,a, {5}\n{0 2, 2 b}, {0.5}\n"
    warnings = read("arff", text).warnings
    assert "'s' is missing in 1 sparse row" in warnings
    assert "'weight_column'" in warnings
    weighted = rows(read("arff", text, weight_column="w"))
    assert weighted == [[0, "no", None, 1], [1, "no", "a", 5], [2, "no", "b", 0.5]]


@pytest.mark.parametrize(
    ("spelling", "cell", "value"),
    [
        ("", "2024-01-31T17:05:09", pd.Timestamp("2024-01-31 17:05:09")),
        ('"dd.MM.yyyy HH:mm"', "'01.02.2024 17:05'", pd.Timestamp("2024-02-01 17:05")),
        ("\"d MMM yy 'at' h a\"", "'1 Feb 24 at 5 PM'", pd.Timestamp("2024-02-01 17:00")),
        ("yyyyMMddHHZ", "2024020117+0100", pd.Timestamp("2024-02-01 16:00Z")),
        ("'yyyy-MM-dd z'", "'2024-02-01 UTC'", pd.Timestamp("2024-02-01 00:00Z")),
        ("yyyy-ww", "2024-05", "2024-05"),
    ],
)
def test_arff_dates(read, spelling, cell, value):
    found = read("arff", f"@relation r\n@attribute d date {spelling}\n@data\n{cell}\n?\n")
    assert rows(found) == [[value], [None]]
    assert ("read as text" in found.warnings) == isinstance(value, str)


@pytest.mark.parametrize(
    ("reader", "text", "words"),
    [
        ("arff", HEAD + "1,no", "Line 6 .* 2 values for 3 attributes"),
        ("arff", HEAD + "1,no,a\n1,maybe,a", "Line 7 .*'maybe' for 'k', which holds one of 'no'"),
        ("arff", HEAD + "one,no,a", "'one' for 'x', which holds numbers"),
        ("arff", HEAD + "1,no,it's", "quote that is not closed"),
        ("arff", HEAD + "{3 1}", "number from 0 to 2"),
        ("arff", HEAD + "{0 1, 0 2}", "each with another number"),
        ("arff", HEAD.replace("string", "relational"), "table of its own"),
        ("arff", HEAD.replace(" x ", " leaf length "), "quotes around a name"),
        ("arff", HEAD.replace("string", "date") + "1,no,2024", "dates spelt yyyy-MM-dd"),
        ("arff", HEAD[:-6], "ends before"),
        ("json", '[{"a": 1},\n{"a": 2,}]', "not valid JSON, on line 2"),
        ("json", '{"a": 1}\n{"a": ', "not valid JSON, on line 2"),
        ("json", "[[1, 2], [3, 4]]", r"Item 1 .* no record: \[1, 2]"),
        ("json", '{"a": {"0": 1}, "b": {"0": 2}}', "orient='records'"),
        ("json", '{"name": "t", "a": [1, 2], "b": [3, 4]}', "orient='records'"),
        ("json", '{"a": [{"x": 1}], "b": [{"x": 2}]}', "Set 'records'"),
        ("json", '[{"a": 1, "a": 2}]', "'a' twice"),
        ("json", '[{"a.b": 1, "a": {"b": 2}}]', "'a.b' twice"),
        ("json", r'[{"a": "\ud83d"}]', "half a character"),
        ("json", "[" * 100_000, "nested too deep"),
        ("json", "[]", "holds no values"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_fault_is_named(read, reader, text, words):
    with pytest.raises(NodeError, match=words):
        read(reader, text)


@pytest.mark.parametrize("options", [{}, {"lines": True}, {"indent": 2}])
def test_json_as_pandas_writes_it(read, options):
    penguins = data("penguins")
    found = read("json", penguins.to_json(orient="records", **options))
    pd.testing.assert_frame_equal(found.table, penguins)


def test_json_values_keep_their_type(read):
    records = [{"t": "007", "at": {"x": 1, "y": np.inf}}, {"t": "", "at": None, "none": np.nan}]
    found = read("json", json.dumps(records))
    assert (list(found.table), found.warnings) == (["t", "at.x", "at.y", "none"], "")
    assert rows(found) == [["007", 1, np.inf, None], ["", None, None, None]]


def test_what_no_column_holds_becomes_text_with_a_warning(read):
    found = read("json", '[{"a": 1.10, "b": [1, "é"]}, {"a": "x"}, {"a": true}]')
    assert rows(found) == [["1.10", '[1, "é"]'], ["x", None], ["true", None]]
    assert "'a' holds numbers and text and booleans" in found.warnings
    assert "'b' holds lists" in found.warnings


def test_records_under_a_key(read):
    text = '{"count": 2, "page": {"items": [{"x": 1}, {"x": 2}]}}'
    detected, confirmed = read("json", text), read("json", text, records="page.items")
    assert rows(detected) == rows(confirmed) == [[1], [2]]
    assert ("Set 'records'" in detected.warnings, confirmed.warnings) == (True, "")


PIECES = [*"{}[]'\",:?%\\ \n01a", "@data", "yes", "1e999", "null", '{"a":', "²"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_any_text_is_read_or_refused_in_words(read, text):
    for reader, content in [("json", text), ("arff", HEAD + text), ("arff", HEAD[:-13] + text)]:
        with suppress(NodeError):
            assert len(read(reader, content).table) <= len(text)
