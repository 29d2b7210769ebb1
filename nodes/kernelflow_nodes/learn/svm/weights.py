"""A linear SVM's weights as a table."""

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Schema, Table
from kernelflow.extend.provisional import DTYPES
from kernelflow_nodes.learn.svm.svm_model import SvmModel

WEIGHTS_SCHEMA = Schema(
    (
        *(Column(name, ColumnType.TEXT) for name in ("machine", "feature")),
        *(Column(name, ColumnType.NUMBER) for name in ("weight", "feature_deviation")),
    )
)
_NO_WEIGHTS = Table(
    pd.DataFrame({one.name: pd.Series(dtype=DTYPES[one.type]) for one in WEIGHTS_SCHEMA})
)


def weights_table(table: Table, model: SvmModel) -> Table:
    """It has no rows unless the kernel is linear. `table` has the training rows."""
    if (weights := model.linear_weights()) is None:
        return _NO_WEIGHTS
    features = model.basis.rows.names
    machines, places = np.indices(weights.shape).reshape(2, -1)
    cells = (
        pd.array(model.machine_names, dtype="str").take(machines),
        pd.array(list(features), dtype="str").take(places),
        weights.ravel(),
        np.array([column.std() for column in table.numbers(features).T])[places],
    )
    return Table(pd.DataFrame(dict(zip(WEIGHTS_SCHEMA.names(), cells, strict=True))))
