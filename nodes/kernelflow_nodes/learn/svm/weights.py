"""A linear SVM's weights as a table."""

from typing import Any

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Schema, Table
from kernelflow.extend.provisional import DTYPES, ArrayTable, VectorArray
from kernelflow_ml.arrays import spans
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.learn.svm.svm_model import SvmModel

WEIGHTS_SCHEMA = Schema(
    (
        *(Column(name, ColumnType.TEXT) for name in ("machine", "feature")),
        *(Column(name, ColumnType.NUMBER) for name in ("weight", "feature_deviation")),
    )
)
_VALUES_AT_ONCE = 2**20
_NO_WEIGHTS = ArrayTable.of(
    {one.name: pd.Series(dtype=DTYPES[one.type]).array for one in WEIGHTS_SCHEMA}, pd.RangeIndex(0)
)


def weights_table(table: Table, model: SvmModel) -> Table:
    """It has no rows unless the kernel is linear. `table` has the training rows.

    A vector's dimensions come after the numeric columns, the weightiest first, unless they weigh 0.
    """
    if not (weights := model.linear_weights):
        return _NO_WEIGHTS
    parts = [_of_numbers(table, weights)] if weights.names else []
    for name, own in weights.vectors.items():
        prefix = f"{name}: " if len(model.spec.features) > 1 else ""
        parts.append(_of_vectors(table.vectors(name), own, prefix))
    frame = pd.concat(parts, ignore_index=True) if parts[1:] else parts[0]
    if not frame["machine"].is_monotonic_increasing:
        frame = frame.sort_values("machine", kind="stable", ignore_index=True)
    frame["machine"] = pd.array(model.machine_names, dtype="str").take(frame["machine"].to_numpy())
    return Table(frame)


def _of_numbers(table: Table, weights: FeatureRows) -> pd.DataFrame:
    machines, places = np.indices(weights.values.shape).reshape(2, -1)
    deviations = np.array([column.std() for column in table.numbers(weights.names).T])
    names = pd.array(list(weights.names), dtype="str").take(places)
    return _frame(machines, names, weights.values.ravel(), deviations[places])


def _of_vectors(training: VectorArray, weights: VectorArray, prefix: str) -> pd.DataFrame:
    slopes, rows = weights.matrix, training.matrix
    machines = np.repeat(np.arange(len(weights)), np.diff(slopes.indptr))
    order = np.lexsort((-np.abs(slopes.data), machines))
    places = slopes.indices[order]
    sums, squares = np.zeros((2, rows.shape[1]))
    for span in spans(rows.nnz, _VALUES_AT_ONCE):
        np.add.at(sums, rows.indices[span], rows.data[span])
        np.add.at(squares, rows.indices[span], rows.data[span] ** 2)
    deviations = np.sqrt(np.maximum(squares / len(training) - (sums / len(training)) ** 2, 0))
    names = (prefix + weights.dimensions if prefix else weights.dimensions).array.take(places)
    return _frame(machines, names, slopes.data[order], deviations[places])


def _frame(*cells: Any) -> pd.DataFrame:
    return pd.DataFrame(dict(zip(WEIGHTS_SCHEMA.names(), cells, strict=True)), copy=False)
