"""The same rows in the shapes that DataFrames really have."""

import pandas as pd


def _each(frame, change, kinds):
    return frame.assign(**{name: change(frame[name]) for name in frame.select_dtypes(kinds)})


SHAPES = {
    "plain": lambda frame: frame,
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda frame: frame.astype("category"),
    "objects": lambda frame: frame.astype(object).where(frame.notna(), None),
    "sparse": lambda frame: _each(frame, lambda c: c.astype(pd.SparseDtype(c.dtype)), "number"),
    "small integers": lambda frame: _each(frame, lambda cells: cells.astype("uint16"), "integer"),
    "text index": lambda frame: frame.set_axis([f"r{n}" for n in range(len(frame))]),
    "repeated index": lambda frame: frame.set_axis([7] * len(frame)),
    "falling index": lambda frame: frame.set_axis(range(3, 3 - len(frame), -1)),
    "dated index": lambda frame: frame.set_axis(
        pd.date_range("2024-03-30", periods=len(frame), freq="h", tz="Europe/Berlin", name="when")
    ),
    "two levels": lambda frame: frame.set_axis(
        pd.MultiIndex.from_arrays([frame.index % 2, frame.index // 2], names=["half", None])
    ),
}
