"""Asking a model what it makes of some rows, or of a slice through its features."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.errors import listing
from kernelflow.extend import ColumnType, Context, NodeError, Schema, Table
from kernelflow_nodes.learn.svm_classifier import SvmClassifier
from kernelflow_nodes.learn.svm_model import SvmModel
from kernelflow_nodes.predict.predictive_model import PredictiveModel, PredictiveSpec
from kernelflow_nodes.predict.predictor import Predictor

Scores = dict[str, NDArray[np.float64]]
_MOST_NAMED_FEATURES = 3


def is_classifier(model: PredictiveSpec) -> bool:
    scores = model.has_decision_values or model.has_probabilities
    return scores or model.target.type is not ColumnType.NUMBER


def check_features(model: PredictiveSpec, table: Schema) -> None:
    """Raise what a Predictor would, for a table that lacks the model's features."""
    Predictor().configure(model, table)


def require_numeric_features(model: PredictiveSpec, table: Schema) -> None:
    """Only numbers have values in between, through which a slice could run."""
    known = [name for name in model.features if name in table]
    if others := [name for name in known if table[name].type is not ColumnType.NUMBER]:
        raise NodeError(
            f"The model reads {listing(others)}, which cannot be laid along an axis. To see such "
            "rows in a plane, use Kernel PCA and a Scatter Plot."
        )


def require_feature(model: PredictiveSpec, name: str | None, setting: str) -> None:
    if name is not None and name not in model.features:
        message = f"'{name}' is not a feature of the model. Choose from {listing(model.features)}."
        raise NodeError(message, setting)


def predict(
    context: Context, model: PredictiveModel, table: Table, *, scores: bool = False
) -> tuple["pd.Series[Any]", Scores]:
    """The predictions, and if wanted and known, the decision values by class."""
    spec = model.spec
    features = table.with_frame(table.to_pandas()[list(spec.features)])
    predictor = Predictor(decision_values=scores and spec.has_decision_values)
    found = predictor.execute(context, model, features)["table"]
    assert isinstance(found, Table)
    added = [column for column in found.schema if column.name not in features.schema]
    prediction = next(column.name for column in added if column.predicts)
    prefix = f"Decision ({spec.target.name}="
    return found.column(prediction), {
        column.name.removeprefix(prefix)[:-1]: found.numbers([column.name])[:, 0]
        for column in added
        if column.name.startswith(prefix)
    }


def nearest_decisions(context: Context, model: SvmClassifier, table: Table) -> Scores:
    """For each class of a one-vs-one model, the least of its machines' decisions in its favour.

    Unlike the votes this is continuous: 0 on the class's boundary, and 1 on its margin.
    """
    # Read as one-vs-rest, each machine gives its own decision value.
    numbers = tuple(range(len(model.machine_names)))
    apart = replace(model, classes=numbers, multiclass="one_vs_rest", platt=None)
    decisions = predict(context, apart, table, scores=True)[1].values()
    least = np.full((len(model.classes), len(table)), np.inf)
    for (positive, negative), values in zip(model.classifier.sides, decisions, strict=True):
        least[positive] = np.minimum(least[positive], values)
        least[negative] = np.minimum(least[negative], -values)
    return dict(zip(map(str, model.classes), least, strict=True))


def slice_through(table: Table, features: Sequence[str], varied: Mapping[str, Any]) -> Table:
    """Rows in which some features take the given values, and the others their mean in `table`."""
    count = len(next(iter(varied.values())))
    values = np.tile(table.numbers(features).mean(axis=0), (count, 1))
    for name, column in varied.items():
        values[:, list(features).index(name)] = column
    return Table(pd.DataFrame(values, columns=list(features)), table.schema)


def slice_note(table: Table, features: Sequence[str], varied: Sequence[str]) -> list[str]:
    """Where the slice lies, if it is one."""
    held = [name for name in features if name not in varied]
    if not held:
        return []
    means = zip(held, table.numbers(held).mean(axis=0).round(12) + 0.0, strict=True)
    where = ", ".join(f"{name} = {mean:.3g}" for name, mean in means)
    if len(held) > _MOST_NAMED_FEATURES:
        where = f"the means of the other {len(held):,} features"
    return [f"A slice at {where}; the rows lie off it."]


def span(values: NDArray[np.float64], steps: int, padding: float) -> NDArray[np.float64]:
    """Even steps over the values' range, and a share of it beyond each end."""
    beyond = padding * np.ptp(values) or 1.0
    return np.linspace(values.min() - beyond, values.max() + beyond, steps)


def support_mask(model: PredictiveModel, table: Table) -> NDArray[np.bool_]:
    """Which rows are the model's support vectors."""
    if not isinstance(model, SvmModel):
        return np.zeros(len(table), bool)
    places = pd.Index(model.row_ids).get_indexer(pd.Index(table.row_ids))
    mask: NDArray[np.bool_] = places >= 0
    # A row from another source may have the same id.
    values, vectors = table.take(mask).numbers(model.spec.features), model.machines.vectors
    if values.shape[1] == vectors.shape[1]:
        mask[mask] = np.isclose(values, vectors[places[mask]]).all(axis=1)
    return mask
