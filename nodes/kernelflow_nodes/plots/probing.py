"""Asking a model what it makes of some rows, or of a slice through its features."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import (
    ColumnType,
    Context,
    NodeError,
    PredictiveModel,
    Schema,
    Table,
    listing,
)
from kernelflow.extend.provisional import PredictiveSpec, wrapped
from kernelflow_ml.svm.classifier import sides_of
from kernelflow_nodes.learn.svm.svm_classifier import SvmClassifier
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.modelling.kernel_model import KernelModel
from kernelflow_nodes.plots.points import extent, floats
from kernelflow_nodes.predict.predictor import Predictor

Scores = dict[str, NDArray[np.float64]]
_MOST_NAMED_FEATURES, _LONGEST_NAME = 3, 30
_NEVER_NEGATIVE = {"histogram_intersection", "chi_squared"}


def headline(model: PredictiveModel) -> str:
    """A kernel model's full description builds tables, which would slow every redraw."""
    return (
        KernelModel.describe(model) if isinstance(model, KernelModel) else model.describe()
    ).headline


def check_features(model: PredictiveSpec, table: Schema) -> None:
    """Raise what a Predictor would, for a table that lacks the model's features."""
    if not model.predicts:
        raise NodeError("This model predicts nothing. To see its components, use a Scatter Plot.")
    Predictor().configure(model, table)
    if (own := model.for_table(table).features) != model.features:
        raise NodeError(
            f"The model's features end at '{model.features[-1]}', and the table's at '{own[-1]}'. "
            "For a plot, make them agree, with a LIBSVM Reader's 'last_feature' or a LIBSVM Model "
            "Reader's 'features'."
        )


def require_numeric_features(model: PredictiveSpec) -> None:
    """Only numbers have values in between, through which a slice could run."""
    if vectors := Schema(model.columns).names(ColumnType.VECTOR):
        raise NodeError(
            f"The model reads the vectors of {listing(vectors)}, which cannot be laid along an "
            "axis. With a linear kernel, see the learner's 'weights' instead."
        )
    if others := model.text_features:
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
    return found.column(prediction), {
        column.decision_for: floats(found, column.name)
        for column in added
        if column.decision_for is not None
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
    for (positive, negative), values in zip(
        sides_of(len(model.classes), model.multiclass), decisions, strict=True
    ):
        least[positive] = np.minimum(least[positive], values)
        least[negative] = np.minimum(least[negative], -values)
    return dict(zip(map(str, model.classes), least, strict=True))


def slice_through(model: PredictiveModel, table: Table, varied: Mapping[str, Any]) -> Table:
    """Rows in which some features take the given values, and the others their mean in `table`."""
    kernels = set(
        _types_in(model.basis.kernel.model_dump()) if isinstance(model, KernelModel) else ()
    )
    if "precomputed" in kernels:
        raise NodeError(
            "A precomputed kernel is known only at the rows, and not in between. To see them in a "
            "plane, use Kernel PCA and a Scatter Plot."
        )
    if kernels & _NEVER_NEGATIVE:  # The plot reaches a little beyond the rows.
        varied = {name: np.maximum(column, 0) for name, column in varied.items()}
    features, count = model.spec.features, len(next(iter(varied.values())))
    values = np.tile(table.numbers(features).mean(axis=0), (count, 1))
    for name, column in varied.items():
        values[:, list(features).index(name)] = column
    return Table(pd.DataFrame(values, columns=list(features)), table.schema)


def _types_in(settings: Any) -> Iterator[str]:
    """The type of a kernel and of each of its parts, given as they are written."""
    yield settings["type"]
    for part in [*settings.get("parts", ()), *filter(None, [settings.get("kernel")])]:
        yield from _types_in(part)


def slice_note(table: Table, features: Sequence[str], varied: Sequence[str]) -> list[str]:
    """Where the slice lies, if it is one."""
    held = [name for name in features if name not in varied]
    if not held:
        return []
    means = zip(held, table.numbers(held).mean(axis=0).round(12) + 0.0, strict=True)
    where = ", ".join(f"{wrapped(name, _LONGEST_NAME)[0]} = {mean:.3g}" for name, mean in means)
    if len(held) > _MOST_NAMED_FEATURES:
        where = f"the means of the other {len(held):,} features"
    return [f"A slice at {where}; the rows lie off it."]


def span(values: NDArray[np.float64], steps: int, padding: float) -> NDArray[np.float64]:
    return np.linspace(*extent(values, padding), steps)


def support_mask(model: PredictiveModel, table: Table) -> NDArray[np.bool_]:
    """Which rows are the model's support vectors. Landmarks are not: they were drawn by lot."""
    if not isinstance(model, SvmModel) or getattr(model, "on_landmarks", False):
        return np.zeros(len(table), bool)
    places = pd.Index(model.row_ids).get_indexer(pd.Index(table.row_ids))
    mask: NDArray[np.bool_] = places >= 0
    # A row from another source may have the same id.
    own = model.basis.rows
    mask[mask] = np.isclose(table.numbers(own.names)[mask], own.values[places[mask]]).all(axis=1)
    for name, vectors in own.vectors.items():
        mask[mask] = table.vectors(name)[mask] == vectors[places[mask]]
    return mask
