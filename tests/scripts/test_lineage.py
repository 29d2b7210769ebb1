"""What is known of rows and columns after a script. The pandas runs here, to spare processes."""

import numpy as np
import pandas as pd
import pytest

from kernelflow.extend import Column, ColumnType, Table
from kernelflow.scripting.child import plain_frame
from kernelflow.scripting.lineage import traced
from tests.support import blocks

ROWS = pd.DataFrame({"x": [3.0, np.nan, 2.0], "island": ["a", "b", "a"]}, index=[2, 0, 1])
ID = Column("island", ColumnType.TEXT, role="id")
INPUTS = {
    "table": Table(ROWS, [ID], np.array([12, 10, 11])),
    "table_2": Table(pd.DataFrame({"island": ["b", "a"], "y": [5, 6]}), (), np.array([20, 21])),
}
MERGE = blocks("docs/scripts.md", "python")[1].removeprefix("output = ")


def after(expression):
    levels = {"table": "row_id", "table_2": "row_id_2"}
    names = {name: one.to_pandas().rename_axis(levels[name]) for name, one in INPUTS.items()}
    frame, source = plain_frame(eval(expression, {"pd": pd, **names}), levels, [])
    return traced(frame, INPUTS, source, "script 1")


@pytest.mark.parametrize(
    ("expression", "ids", "origins", "stamped"),
    [
        ("table", [2, 0, 1], [12, 10, 11], []),
        ("table.dropna().sort_values('x')", [1, 2], [11, 12], []),
        ("table.fillna(0).assign(z=1)", [2, 0, 1], [12, 10, 11], ["x", "z"]),
        ("table.astype(str)", [2, 0, 1], [12, 10, 11], ["x"]),
        ("table.iloc[[0, 0]]", [0, 1], [12, 12], []),
        ("table.groupby('island')[['x']].apply(lambda g: g.tail(1))", [1, 0], [11, 10], []),
        ("table_2.iloc[::-1]", [1, 0], [21, 20], []),
        ("table.join(table_2.set_index('island'), on='island')", [2, 0, 1], [12, 10, 11], ["y"]),
        (MERGE, [2, 0, 1], [12, 10, 11], ["y"]),
        # These numbers look like row ids, but are on other rows.
        ("table.reset_index(drop=True)", [0, 1, 2], None, []),
        ("table.sort_values('x', ignore_index=True)", [0, 1, 2], None, ["x", "island"]),
        ("table.merge(table_2)", [0, 1, 2], None, ["y"]),
        ("pd.concat([table.tail(2), table_2])", [0, 1, 2, 3], None, ["x", "island", "y"]),
        ("table.head(0)", [], None, []),
    ],
)
def test_ids_origins_and_stamps(expression, ids, origins, stamped):
    table = after(expression)
    assert table.row_ids.tolist() == ids
    assert origins == (None if table.origins is None else table.origins.tolist())
    assert [one.name for one in table.schema if one.prepared_by] == stamped
    assert table.schema["island"].role == (None if expression.startswith("table_2") else "id")


def test_an_added_row_is_new_among_the_old():
    origins = after("table.reindex([0, 99])").origins
    assert origins[0] == 10
    assert origins[1] not in (10, 11, 12)


@pytest.mark.parametrize(
    ("expression", "name", "labels"),
    [
        ("table.groupby('island').sum()", "island", ["a", "b"]),
        ("table[['x']].agg(['min', 'max'])", "index", ["min", "max"]),
    ],
)
def test_no_label_of_an_index_is_lost(expression, name, labels):
    assert after(expression).column(name).tolist() == labels
