"""Dates and lags, against Python's own dates, dateutil and pandas."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest
from dateutil.relativedelta import relativedelta
from pydantic import ValidationError

from kernelflow.extend import FileError, NodeError
from kernelflow.model_file import read_model
from tests.modelling.studies import frame_of, ran, warnings_of
from tests.support import run_node

RANDOM = np.random.default_rng(0)
MOMENTS = pd.Series(pd.to_datetime(RANDOM.integers(0, 2 * 10**9, 200), unit="s")).dt.as_unit("us")


def converted(cells, date_format=None, **settings):
    settings |= {"columns": ["day"], "date_format": date_format}
    return run_node("string_to_date", settings, table=pd.DataFrame({"day": cells}))


@pytest.mark.parametrize(
    "date_format",
    [
        "%d.%m.%Y",
        "%m/%d/%y %I:%M %p",
        "%Y%m%d%H%M%S",
        "%a, %d %b %Y %H:%M:%S.%f",
        "%B %Y",
        "%d%b%y",
        "%Y年%m月%d日 (%Hh)",
    ],
)
def test_a_format_reads_what_strptime_does(date_format):
    texts = MOMENTS.dt.strftime(date_format)
    expected = [datetime.strptime(text, date_format) for text in texts]
    assert converted(texts, date_format).table["day"].tolist() == expected


def test_numbers_zones_gaps_and_no_rows():
    assert converted([20240229, None], "%Y%m%d").table["day"].tolist() == [
        datetime(2024, 2, 29),
        pd.NaT,
    ]
    found = converted(["1.2.2024 00:30 +01:00", "NA", " "], "%d.%m.%Y %H:%M %z").table["day"]
    assert found.tolist() == [pd.Timestamp("2024-01-31 23:30Z"), pd.NaT, pd.NaT]
    for cells in ([], [None]):
        found = converted(pd.Series(cells, dtype="str"), "%d %b %y %I%p").table["day"]
        assert (found.dtype.kind, found.count()) == ("M", 0)


@pytest.mark.parametrize(
    ("text", "date_format"),
    [
        ("30.02.2024", "%d.%m.%Y"),
        ("now", "%d.%m.%Y"),
        ("2024111", "%Y%m%d"),
        ("1/2/24", "%d/%m/%Y"),
        ("31/12/2024", "%m/%d/%Y"),
        ("31/12/2024", None),
    ],
)
def test_what_is_no_date_stops_the_node_or_becomes_missing(text, date_format):
    with pytest.raises(NodeError, match=f"no date like .* \\(row 0\\): '{text}'.*'date_format'"):
        converted([text], date_format)
    found = converted([text], date_format, invalid="missing")
    assert found.table["day"].isna().all()
    assert "now missing" in found.warnings


@pytest.mark.parametrize(
    "date_format",
    ["dd.MM.yyyy", "%d/%M/%Y", "%d.%m.%Y %H:%m", "%Y %j", "%Y-%m %I", "%Y%m%", "%Y-%d-%m"],
)
def test_a_format_that_would_misread_dates_is_refused(date_format):
    with pytest.raises(ValidationError, match="date_format"):
        converted(["1"], date_format)


def read_csv(folder, text, **settings):
    (folder / "t.csv").write_text(text)
    return run_node("csv_reader", {"path": folder / "t.csv", **settings})


def test_a_reader_takes_each_column_in_its_date_format_for_dates(tmp_path):
    text = "day,id,code\n20240102,12345678,20240102\nNA,87654321,20240103\n"
    found = read_csv(tmp_path, text, date_format="%Y%m%d", column_types={"code": "text"})
    assert found.table["day"].tolist() == [datetime(2024, 1, 2), pd.NaT]
    assert [one.type for one in found.outputs["table"].schema] == ["date", "number", "text"]
    assert not found.warnings


def test_a_reader_tells_of_dates_that_do_not_fit(tmp_path):
    found = read_csv(tmp_path, "day,n\n12/31/2024,1\n", date_format="%d/%m/%Y")
    assert "No column has dates like 31/12/2024" in found.warnings
    with pytest.raises(FileError, match=r"dates like 31/12/2024, but line 22 .* '12/31/2024'"):
        read_csv(
            tmp_path, "day,n\n" + "1/2/2024,1\n" * 20 + "12/31/2024,1\n", date_format="%d/%m/%Y"
        )


def test_a_sheet_may_mix_true_dates_with_dates_as_text(tmp_path):
    rows = pd.DataFrame({"day": [datetime(2024, 1, 2), "03/04/24"], "n": [1, 2]})
    rows.to_excel(tmp_path / "t.xlsx", index=False)
    found = run_node("excel_reader", {"path": tmp_path / "t.xlsx", "date_format": "%d/%m/%y"})
    assert found.table["day"].tolist() == [datetime(2024, 1, 2), datetime(2024, 4, 3)]


def test_date_parts_are_those_of_strftime():
    codes = {
        "year": "%Y",
        "month": "%m",
        "week": "%V",
        "day": "%d",
        "day_of_year": "%j",
        "weekday": "%u",
        "hour": "%H",
        "minute": "%M",
        "second": "%S",
    }
    rows = pd.DataFrame({"t": MOMENTS.mask(MOMENTS.index == 0)})
    found = run_node("date_parts", {"columns": "t", "parts": [*codes, "Quarter"]}, table=rows).table
    assert found.loc[0].isna().all()
    for part, code in codes.items():
        assert found[f"t_{part}"][1:].tolist() == [int(one.strftime(code)) for one in MOMENTS[1:]]
    assert found["t_quarter"].equals((found["t_month"] + 2) // 3)


def test_the_parts_of_dates_with_a_zone_go_by_a_named_clock():
    def parts(**settings):
        rows = pd.DataFrame({"t": [pd.Timestamp("2024-06-30 23:00Z")]})
        return run_node("date_parts", {"columns": "t", "parts": "month", **settings}, table=rows)

    assert "in the time zone UTC" in parts().warnings
    assert parts(time_zone="Europe/Oslo").table["t_month"].tolist() == [7]
    with pytest.raises(ValidationError, match="Unknown time zone"):
        parts(time_zone="Oslo")
    with pytest.raises(ValidationError, match="'month'"):
        parts(parts="mnth")


def test_dates_that_are_still_text_are_told_how_to_become_dates():
    with pytest.raises(NodeError, match="'date_format', or convert it with String to Date"):
        run_node("date_parts", {"columns": "t"}, table=pd.DataFrame({"t": ["2024-01-01"]}))


def difference(rows, **settings):
    return (
        run_node("date_difference", settings, table=pd.DataFrame(rows)).table["difference"].tolist()
    )


def test_differences_are_those_of_timedelta_and_dateutil():
    # dateutil takes the end of a short month for the 31st.
    start = MOMENTS[MOMENTS.dt.day < 29].to_numpy()
    rows, ends = {"a": start, "b": start[::-1]}, {"start": "a", "end": "b"}
    pairs = list(zip(start.tolist(), start[::-1].tolist(), strict=True))
    spans = [relativedelta(b, a) for a, b in pairs]
    assert difference(rows, **ends, unit="years") == [one.years for one in spans]
    assert difference(rows, **ends, unit="months") == [12 * one.years + one.months for one in spans]
    assert difference(rows, **ends) == [(b - a).total_seconds() / 86_400 for a, b in pairs]


def test_a_difference_to_or_from_a_fixed_date():
    born = {"born": pd.to_datetime(["2000-02-29", "2000-02-28", None, "1700-01-01"]).as_unit("ns")}
    ages = difference(born, start="born", fixed_date="2021-02-28", unit="years")
    assert ages == [20, 21, pd.NA, 321]
    # The clocks went forward that night.
    noon = {"t": [pd.Timestamp("2024-03-31 12:00", tz="Europe/Oslo")]}
    assert difference(noon, end="t", fixed_date="2024-03-30 12:00", unit="hours") == [23]
    assert difference({"t": MOMENTS[:0]}, end="t", fixed_date="2024-03-30", unit="months") == []
    with pytest.raises(NodeError, match="one of them and 'fixed_date'"):
        difference(noon, end="t")
    with pytest.raises(NodeError, match="is no date"):
        difference(noon, end="t", fixed_date="30.3.2024")
    with pytest.raises(NodeError, match="with a time zone cannot be mixed"):
        difference(noon | {"u": MOMENTS[:1]}, start="t", end="u")


SALES = pd.DataFrame(
    {
        "day": pd.date_range("2024-01-01", periods=30).repeat(2),
        "shop": ["north", "south"] * 30,
        "sales": RANDOM.integers(0, 100, 60),
    }
).sample(frac=1, random_state=0)
BY_SHOP = {"columns": ["sales"], "time_column": "day", "groups": ["shop"]}


def test_lags_are_those_of_pandas():
    found = run_node("lag", BY_SHOP | {"lags": [1, 7], "columns": ["sales", "day"]}, table=SALES)
    assert found.table[SALES.columns].equals(SALES)
    for lag in (1, 7):
        expected = SALES.sort_values("day").groupby("shop").shift(lag).loc[SALES.index]
        assert found.table[f"sales(-{lag})"].astype(float).equals(expected["sales"])
        assert found.table[f"day(-{lag})"].equals(expected["day"])
    assert not found.warnings
    found = run_node("lag", {"columns": "shop", "lags": 2}, table=SALES)
    assert found.table["shop(-2)"].equals(SALES["shop"].shift(2))
    assert "'day' does not rise" in found.warnings


def test_a_lag_of_rows_whose_order_is_in_doubt():
    with pytest.raises(NodeError, match=r"have the same 'day'.*'groups'"):
        run_node("lag", BY_SHOP | {"groups": []}, table=SALES)
    with pytest.raises(NodeError, match="counts rows back from 1"):
        run_node("lag", BY_SHOP | {"lags": [0]}, table=SALES)
    rows = pd.DataFrame({"day": [3, None, 1], "shop": "a", "sales": [30, 20, 10]})
    found = run_node("lag", BY_SHOP | {"lags": [1, 2]}, table=rows)
    assert found.table["sales(-1)"].tolist() == [10, pd.NA, pd.NA]
    assert "missing in 1 row (row 1)" in found.warnings
    assert "lag of 2 is missing in every row" in found.warnings
    assert run_node("lag", BY_SHOP, table=SALES[:0]).table.empty


def test_a_chain_starts_after_a_lag_so_that_every_fold_has_its_history(tmp_path):
    in_time = {"folds": 2, "sampling": "time", "column": "day"}
    nodes = {
        "lag": ("lag", "read", BY_SHOP),
        "parts": ("date_parts", "lag", {"columns": ["day"], "parts": ["weekday"]}),
        "learn": ("kernel_ridge_regression", "parts"),
        "tuned": ("tuner", {"model": "learn"}, in_time | {"ranges": {"learn.regularization": [1]}}),
        "in_time": ("test_and_score", {"models": ["learn"]}, in_time),
        "at_random": ("test_and_score", {"models": ["learn"]}, {"folds": 2}),
        "save": ("model_writer", {"model": "tuned"}, {"path": "m.kfmodel"}),
    }
    run = ran(tmp_path, nodes, read=SALES)
    assert frame_of(run, "in_time", "predictions").filter(like="Prediction").notna().all(axis=None)
    assert "learn from the future" in warnings_of(run, "at_random")
    assert "future" not in warnings_of(run, "in_time")
    saved = read_model(tmp_path / "m.kfmodel").spec
    assert (saved.features, saved.target.name) == (("day", "sales(-1)"), "sales")


def test_a_saved_model_predicts_one_row_from_the_text_of_its_date(tmp_path):
    nodes = {
        "dates": ("string_to_date", "read", {"columns": ["day"], "date_format": "%d/%m/%Y"}),
        "since": ("date_difference", "dates", {"end": "day", "fixed_date": "2024-01-01"}),
        "learn": ("kernel_ridge_regression", "since", {"target": "sales"}),
        "whole": ("pipeline", {"model": "learn"}),
        "save": ("model_writer", {"model": "whole"}, {"path": "m.kfmodel"}),
    }
    ran(tmp_path, nodes, read=SALES.assign(day=SALES["day"].dt.strftime("%d/%m/%Y")))
    saved, new = read_model(tmp_path / "m.kfmodel"), pd.DataFrame({"day": ["02/01/2024"]})
    found = run_node("predictor", model=saved, table=new).table
    expected = run_node("predictor", model=saved.model, table=pd.DataFrame({"difference": [1]}))
    assert found["Prediction (sales)"].equals(expected.table["Prediction (sales)"])
