"""Tables of arrays, and tables that are made late, do what one on a DataFrame does."""

import pickle

import numpy as np
import pandas as pd
import pytest

from kernelflow.extend import Column, ColumnType, NodeError, Table
from kernelflow.tables.array_table import ArrayTable, lightened
from kernelflow.tables.lazy_table import LazyTable
from kernelflow.tables.stacking import stack_tables

FRAME = pd.DataFrame(
    {
        "x": [0.5, np.nan, -2.0, 4.0],
        "count": [1, 2, 3, 2**60],
        "some": pd.array([1, None, 3, 4], "Int64"),
        "word": pd.array(["a", "b", None, "a"], "str"),
        "flag": pd.array([True, False, True, None], "boolean"),
        "day": pd.to_datetime(["2024-01-02", None, "2024-03-04", "2024-05-06"], utc=True),
        "y": [1.0, 2.0, 3.0, 4.0],
    },
    index=[7, 3, 9, 4],
)
PLAIN = Table(FRAME, [Column("x", ColumnType.NUMBER, normalized=True)], np.arange(10, 14))
WORK = {
    "nothing": lambda table: table,
    "positions": lambda table: table.take(np.array([3, 0, 0, -1])),
    "mask": lambda table: table.take(np.array([True, False, False, True])),
    "slice": lambda table: table.take(slice(1, None, 2)),
    "no rows": lambda table: table.take(np.zeros(4, bool)),
    "select": lambda table: table.select(["y", "word", "some", "x"]),
    "replace": lambda table: table.with_columns({"word": np.arange(4), "new": FRAME["day"]}),
    "align": lambda table: table.with_columns({"new": FRAME["y"].sort_index(), "one": 1}),
    "stack": lambda table: stack_tables([table.take(slice(2, 4)), table.take(slice(2))]),
    "stack twice": lambda table: stack_tables([table, table]),
    "stack unlike": lambda table: stack_tables([table, table.with_columns({"y": np.arange(4)})]),
    "travel": lambda table: pickle.loads(pickle.dumps(table)),
    "history": lambda table: table.with_history([Column("y", ColumnType.NUMBER, role="id")]),
}


def lazy(make=lambda: FRAME):
    return LazyTable(make, PLAIN.schema, len(PLAIN), PLAIN.origins, 0)


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
@pytest.mark.parametrize("table", [lightened(PLAIN), lazy()], ids=["arrays", "lazy"])
def test_the_same_work_gives_the_same_table(table, work):
    found, expected = work(table), work(PLAIN)
    pd.testing.assert_frame_equal(found.to_pandas(), expected.to_pandas(), check_exact=True)
    assert (found.schema, len(found)) == (expected.schema, len(expected))
    assert found.origins.tolist() == expected.origins.tolist()
    assert found.row_ids.tolist() == expected.row_ids.tolist()
    np.testing.assert_array_equal(found.numbers(["some", "x"]), expected.numbers(["some", "x"]))
    assert found.gaps(["word", "x"]).tolist() == expected.gaps(["word", "x"]).tolist()


def test_nothing_that_goes_in_or_comes_out_can_change_the_arrays():
    frame, added = FRAME.copy(), np.zeros(4)
    table = lightened(Table(frame)).with_columns({"new": added})
    assert isinstance(table, ArrayTable)
    out, column = table.to_pandas(), table.column("some")
    frame.iloc[0, :3] = out.iloc[0, :3] = column.iloc[0] = added[0] = 99
    fresh = table.take(slice(1)).to_pandas()
    assert fresh[["x", "count", "some", "new"]].iloc[0].tolist() == [0.5, 1, 1, 0]


def test_a_column_cannot_be_selected_twice():
    with pytest.raises(NodeError, match="two columns named 'x'"):
        lightened(PLAIN).select(["x", "x"])


def test_a_lazy_table_is_made_once_and_only_for_its_cells():
    made = []
    table = lazy(lambda: made.append(1) or FRAME)
    other = lightened(table).with_origins(np.arange(4))
    other.require_plain_labels()
    assert (len(other), other.nbytes > 0, made) == (4, True, [])
    assert other.column("y").equals(table.column("y"))
    assert made == [1]
