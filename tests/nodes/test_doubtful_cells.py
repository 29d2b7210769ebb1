"""Files that a reader could misread without a word: each is read right, or the doubt is told."""

import pytest

from kernelflow import NodeError
from tests.support import data, run_node


@pytest.fixture
def read(tmp_path):
    def read(text, **settings):
        (tmp_path / "t.csv").write_text(text)
        return run_node("csv_reader", {"path": tmp_path / "t.csv", **settings})

    return read


def test_an_address_does_not_make_decimals_thousands(read):
    found = read("ip,ms\n192.168.100.101,12.345\n10.0.0.1,8.125\n10.0.0.2,9.501\n")
    assert list(found.table["ms"]) == [12.345, 8.125, 9.501]
    assert found.table["ip"][0] == "192.168.100.101"


@pytest.mark.parametrize(
    ("text", "decimal", "values"),
    [
        ('x,answers\n1.125,"1,2"\n2.375,2\n', ".", [1.125, 2.375]),
        ("town\tx\nA\t548\nB\t1.710\nC\t12.300\n", ",", [548, 1710, 12300]),
    ],
)
def test_a_point_that_could_be_either_mark_stops_the_reader(read, text, decimal, values):
    with pytest.raises(NodeError, match="could be a decimal or a number with a thousands mark"):
        read(text)
    assert list(read(text, decimal=decimal).table["x"]) == values


@pytest.mark.parametrize("cells", ["548\t1.715\t12.305", "0\t1.710\t12.300", "548\t1.710\t0.5"])
def test_decimals_of_three_places_are_no_cause_for_doubt(read, cells):
    found = read("x\ty\n" + "".join(f"{cell}\ta\n" for cell in cells.split()))
    assert (list(found.table["x"]), found.warnings) == (list(map(float, cells.split())), "")


@pytest.mark.parametrize(("delimiter", "warns"), [("\t", True), (";", False)])
def test_thousands_that_only_another_column_vouches_for_are_told(read, delimiter, warns):
    found = read("x y\n1.125 1,5\n2.375 2,5\n".replace(" ", delimiter))
    assert list(found.table["x"]) == [1125, 2375]
    assert ("has '1.125', which was read as 1125" in found.warnings) == warns


@pytest.mark.parametrize("title", ["Instrument,XR-200\nOperator,Jo\n", "Author,Jo\n"])
def test_a_title_as_wide_as_the_table_ends_at_a_blank_line(read, title):
    found = read(title + "\nx,y\n1.5,a\n2.5,b\n3.5,a\n")
    assert found.table.to_dict("list") == {"x": [1.5, 2.5, 3.5], "y": ["a", "b", "a"]}
    assert "skip_lines" in found.warnings


def test_a_first_table_is_not_taken_for_the_title_of_a_second(read):
    with pytest.raises(NodeError, match="line 23 of the data has 'x'"):
        read("x,y\n" + "1.5,a\n" * 20 + "\nx,y\n2.5,b\n")
    assert len(read("x,y\n1.5,a\n\nx,y\n2.5,b\n3.5,a\n").table) == 4


def test_an_index_behind_an_empty_column_is_left_out(read):
    found = read(",,x,y\n,14,5.8,a\n,98,5.1,b\n,75,6.6,a\n")
    assert list(found.table) == ["x", "y"]
    assert "row_numbers" in found.warnings


def test_na_among_codes_is_told_and_can_be_kept(read):
    text = "x,country\n1,NA\n2,DE\nNA,US\n"
    assert "line 2 of the data has 'NA', which was read as missing" in read(text).warnings
    kept = read(text, column_types={"country": "text"})
    assert (list(kept.table["country"]), kept.warnings) == (["NA", "DE", "US"], "")


def test_a_stray_quote_that_takes_in_rows_is_told(read):
    text = 'x,n,y\n1,"abc,a\n2,def,b\n3,5 inch",a\n4,j,b\n'
    assert (
        "a quote on line 2 of the data takes in what looks like whole rows" in read(text).warnings
    )
    assert list(read(text, quote="").table["x"]) == [1, 2, 3, 4]


def test_utf16_without_its_mark_names_the_setting(tmp_path):
    iris, path = data("iris"), tmp_path / "t.csv"
    iris.to_csv(path, index=False, encoding="utf-16-le")
    with pytest.raises(NodeError, match="set 'encoding' to utf-16-le"):
        run_node("csv_reader", {"path": path})
    found = run_node("csv_reader", {"path": path, "encoding": "utf-16-le"})
    assert found.table.to_dict() == iris.to_dict()
