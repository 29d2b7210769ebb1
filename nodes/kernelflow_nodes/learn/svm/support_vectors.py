"""The table of support vectors: a row for each coefficient of each machine."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.extend import Column, ColumnType, Outputs, Schema, Table, unique_name
from kernelflow.extend.provisional import LazyTable, PredictiveSpec
from kernelflow_ml.arrays import Floats
from kernelflow_ml.svm import Fit
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.learn.svm.weights import weights_table

_OWN_COLUMNS = (
    Column("Machine", ColumnType.TEXT),
    *(Column(n, ColumnType.NUMBER) for n in ("Row ID", "Alpha", "Coefficient", "Margin", "Slack")),
    Column("Status", ColumnType.TEXT),
)


def support_schema(schema: Schema, model: PredictiveSpec) -> Schema:
    data = {name: schema[name] for name in _data_columns(model)}
    own = (
        replace(one, name=unique_name(one.name, data)) if one.name in data else one
        for one in _OWN_COLUMNS
    )
    return Schema((*own, *data.values()))


def outputs_of(
    table: Table, fit: Fit[Any], model: SvmModel, margins: Floats, slack: Floats
) -> Outputs:
    """An SVM learner's model, and its tables of support vectors and of weights."""
    at_bound = fit.at_bound

    def measures() -> list[Any]:
        status = pd.array(["free", "at bound"], dtype="str").take(at_bound.astype(np.intp))
        # A free vector lies on the margin; what it misses that by is only the tolerance.
        return [np.abs(model.coefficients.data), margins, np.where(at_bound, slack, 0), status]

    return _outputs(table, fit, model, measures)


def outputs_on_landmarks(table: Table, fit: Fit[Any], model: SvmModel) -> Outputs:
    """The same, without α, margin or slack: a landmark's coefficient owes nothing to its own."""
    count = len(model.coefficients.data)
    status = pd.array(["landmark"], dtype="str").take(np.zeros(count, np.intp))
    return _outputs(table, fit, model, lambda: [*np.full((3, count), np.nan), status])


def _outputs(
    table: Table, fit: Fit[Any], model: SvmModel, measures: Callable[[], list[Any]]
) -> Outputs:
    """`measures` gives the columns of α, margin, slack and status."""
    coefficients, schema = model.coefficients, support_schema(table.schema, model.spec)
    rows = fit.support[coefficients.indices]

    def frame() -> pd.DataFrame:
        data = table.select(_data_columns(model.spec)).take(rows).to_pandas()
        machines = pd.array(model.machine_names, dtype="str").take(coefficients.row_numbers())
        alpha, *rest = measures()
        own = [machines, table.row_ids[rows], alpha, coefficients.data, *rest]
        described = pd.DataFrame(dict(zip(schema.names(), own, strict=False)))
        return pd.concat([described, data.reset_index(drop=True)], axis=1)

    origins = None if table.origins is None else table.origins[rows]
    vectors = LazyTable(frame, schema, len(rows), origins, table.nbytes)
    return {"model": model, "support_vectors": vectors, "weights": weights_table(table, model)}


def _data_columns(model: PredictiveSpec) -> list[str]:
    return [model.target.name, *model.features] if model.supervised else list(model.features)
