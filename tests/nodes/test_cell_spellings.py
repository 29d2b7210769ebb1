"""Numbers and dates as text, against Python's own reading of them."""

import datetime
from contextlib import suppress

import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow.extend import ColumnType, NodeError
from kernelflow_nodes.cells_by_type import typed_value
from kernelflow_nodes.files.reading.number_styles import COMMA, POINT, NumberStyle

styles = st.sampled_from([POINT, COMMA, NumberStyle(".", ""), NumberStyle(",", "")])


@given(
    st.lists(st.floats(allow_nan=False)) | st.lists(st.integers(-(2**63), 2**63 - 1)),
    styles,
    st.sampled_from([None, "", " ", "\u202f", "’"]),
    st.sampled_from(["{:,}", "{:+,}"]),
    st.sampled_from("-−"),
)
def test_every_spelling_of_a_number_reads_exactly(numbers, style, grouping, form, minus):
    marks = {".": style.decimal, ",": style.thousands if grouping is None else grouping, "-": minus}
    texts = [form.format(number).translate(str.maketrans(marks)) for number in numbers]
    texts = [text.replace("e−", "e-") for text in texts]
    assert all(map(style.is_number, texts))
    assert repr(style.parse(pa.array(texts, pa.string())).to_pylist()) == repr(numbers)


PIECES = [*"0019.,-+eE x_'(", "000", "inf", "inity", "nan", "İnf", "٣", "\n", "9" * 20]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=5).map("".join), styles)
def test_a_text_is_a_number_by_every_test_or_by_none(text, style):
    texts = pa.array([text])
    numbers = style.parse(texts)
    assert style.is_number(text) == (numbers is not None) != style.strays(texts)[0].as_py()
    if numbers is not None:
        plain = text.translate(str.maketrans(style.decimal, ".", style.thousands + " '"))
        assert float(numbers[0].as_py()) == float(plain)


def date(text):
    return typed_value(text, ColumnType.DATE, "day", "value")


zones = st.integers(-48, 56).map(lambda n: datetime.timezone(datetime.timedelta(minutes=15 * n)))


@given(
    st.datetimes(
        datetime.datetime(2, 1, 1), datetime.datetime(9998, 1, 1), timezones=st.none() | zones
    ),
    st.sampled_from("T "),
)
def test_dates_read_as_python_writes_them(moment, separator):
    assert date(moment.isoformat(separator)) == moment
    assert date(moment.date().isoformat().replace("-", "/")).date() == moment.date()


@pytest.mark.parametrize("text", ["01/02/2024", "31.01.2024", "2024-02-30", "today", "NaT", "2024"])
def test_other_dates_are_refused_with_an_example(text):
    with pytest.raises(NodeError, match="like 2024-12-31"):
        date(text)


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"-/:T Z+.019", "2024-01-31", "10:30", "9" * 9, "²"]), max_size=7),
    st.sampled_from(ColumnType),
)
def test_any_text_gives_a_value_or_a_message(pieces, kind):
    with suppress(NodeError):
        assert not pd.isna(typed_value("".join(pieces), kind, "x", "value"))
