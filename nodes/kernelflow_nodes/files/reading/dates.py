"""Dates with the year last, in which only the whole column can tell the day from the month."""

from typing import Literal

import pandas as pd

from kernelflow.extend import FileError
from kernelflow_nodes.cells_by_type import Cells

DateOrder = Literal["day_first", "month_first"]
_YEAR_LAST = (
    r"^(?P<one>[0-9]{1,2})[-/.] ?(?P<two>[0-9]{1,2})[-/.] ?(?P<year>[0-9]{4})"
    r"(?:,? (?P<hour>[0-9]{1,2})(?P<rest>:[0-9:.]+) ?(?P<half>[AaPp][Mm])?(?P<zone>.*))?$"
)


def with_year_first(texts: Cells, order: DateOrder | None, column: str) -> Cells:
    """Such dates respelt as 2024-01-31, and other texts as they are. Raises `FileError`."""
    is_such = texts.str.match(r"[0-9]{1,2}[-/.] ?[0-9]{1,2}[-/.] ?[0-9]{4}")
    parts = texts[is_such].str.extract(_YEAR_LAST).dropna(subset="year")
    if parts.empty:
        return texts
    order = order or _order(texts, parts["one"].astype(int), parts["two"].astype(int), column)
    day, month = ("one", "two") if order == "day_first" else ("two", "one")
    hours, half = parts["hour"].astype(float), parts["half"].str.lower()
    on_clock = hours.mask(hours <= 12, hours % 12 + 12 * half.eq("pm"))
    hour = hours.mask(half.notna(), on_clock).astype("Int64").astype("str")
    time = (" " + hour + parts["rest"] + parts["zone"].fillna("")).fillna("")
    respelt: Cells = parts["year"] + "-" + parts[month] + "-" + parts[day] + time
    return respelt.reindex(texts.index).fillna(texts)


def _order(texts: Cells, ones: Cells, twos: Cells, column: str) -> DateOrder:
    day_first, month_first = (ones > 12) & (twos <= 12), (twos > 12) & (ones <= 12)
    if day_first.any() != month_first.any() or ones.equals(twos):
        return "month_first" if month_first.any() else "day_first"
    if day_first.any():
        both = pd.concat([texts[one.index[one][:1]] for one in (day_first, month_first)])
        raise FileError(
            f"In column '{column}', '{both.iloc[0]}' has the day first and '{both.iloc[1]}' the "
            "month, so in others they could be swapped. Spell all the dates alike.",
            "column_types",
        )
    example = texts[ones.index[ones != twos]].iloc[0]
    raise FileError(
        f"In column '{column}', day and month could be swapped, as in "
        f"'{example}'. Set 'date_order' to day_first or month_first.",
        "date_order",
    )
