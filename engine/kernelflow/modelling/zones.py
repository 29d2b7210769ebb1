"""An hour, or a day, depends on the time zone. A pipeline keeps to those of its training rows."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd
import pyarrow as pa

from kernelflow.node.base import Context
from kernelflow.tables.table import ColumnType, Table


def zones_of(table: Table) -> dict[str, str]:
    """For each column of dates, the name of its zone, or "" if it has none."""
    dates = table.schema.names(ColumnType.DATE)
    return {name: pa.array(table.column(name).iloc[:0]).type.tz or "" for name in dates}


def is_zone(name: str) -> bool:
    try:
        pd.Timestamp(0, tz=name or None)
    except (LookupError, ValueError, OSError):
        return False
    return True


def in_zones(
    context: Context, table: Table, zones: Mapping[str, str], used: Iterable[str]
) -> Table:
    changed = {}
    for name in sorted(zones.keys() & used):
        cells, zone = table.column(name), zones[name]
        if cells.dt.tz is not None and zone:
            changed[name] = cells.dt.tz_convert(zone)
        elif cells.dt.tz is not None:
            changed[name] = cells.dt.tz_localize(None)
            context.warn(
                f"'{name}' is in the time zone {cells.dt.tz}, but had none in the training rows. "
                "Its clock times are taken as they stand; if those were another zone's, convert it."
            )
        elif zone:
            winter = np.zeros(len(cells), bool)
            changed[name] = cells.dt.tz_localize(
                zone, ambiguous=winter, nonexistent="shift_forward"
            )
            context.warn(
                f"'{name}' has no time zone, and is taken to be in that of the training rows, "
                f"{zone}. If it is in another, give it that zone."
            )
    return table.with_columns(changed) if changed else table
