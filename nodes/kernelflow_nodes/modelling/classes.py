"""A target column as classes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, ValidationError, ValidatorFunctionWrapHandler, WrapValidator

from kernelflow.extend import Context, NodeError, listing, suggest
from kernelflow.extend.provisional import (
    ClassOrder,
    Label,
    codes_of,
    distinct_labels,
    label_array,
    limit_note,
    too_many_for_classes,
    warn_of_lookalikes,
)
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.svm import Multiclass, Prediction
from kernelflow_ml.svm.classifier import sides_of
from kernelflow_nodes.predict.predictive_model import Predictions


def _one_message(value: Any, validate: ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value.lower() if isinstance(value, str) else value)
    except ValidationError:
        raise ValueError(
            "'class_weights' must be balanced, or positive numbers by class, like {spam: 5}."
        ) from None


ClassWeights = Annotated[
    Literal["balanced"] | dict[str, Annotated[float, Field(gt=0)]] | None,
    WrapValidator(_one_message),
]


@dataclass(frozen=True)
class Classes:
    labels: tuple[Label, ...]
    # Each row's position in `labels`.
    codes: Indices

    def weights(self, setting: str | Mapping[str, float]) -> Floats:
        """Each row's weight, by its class."""
        if isinstance(setting, str):
            by_class = len(self.codes) / (len(self.labels) * np.bincount(self.codes))
        else:
            names = [str(label) for label in self.labels]
            if isinstance(self.labels[0], bool):
                setting = {name.capitalize(): weight for name, weight in setting.items()}
            for name in setting:
                if name not in names:
                    hint = suggest(name, names)
                    raise NodeError(
                        f"There is no class '{name}' in the training rows. {hint}", "class_weights"
                    )
            by_class = np.array([setting.get(name, 1.0) for name in names])
        return by_class[self.codes]


def classes_of(context: Context, target: "pd.Series[Any]", order: ClassOrder) -> Classes:
    labels = distinct_labels(target, order)
    if len(labels) < 2:
        raise NodeError(
            f"The target '{target.name}' has a single class, '{labels[0]}', and a classifier needs "
            "two or more. Check the target, and how the rows were filtered or split.",
            "target",
        )
    few_repeats = len(labels) > max(50, len(target) / 2)
    if few_repeats or too_many_for_classes(labels):
        cure = (
            "Choose another column"
            if isinstance(labels[0], str)
            else "For numbers, use the SVR Learner"
        )
        raise NodeError(
            f"The target '{target.name}' has {len(labels):,} distinct values in {len(target):,} "
            f"rows, too many to be classes{limit_note(labels)}. {cure}.",
            "target",
        )
    if len(labels) > 2 and any(isinstance(label, float) for label in labels):
        context.warn(
            f"The target '{target.name}' holds decimals, and each of its {len(labels)} values "
            "counts as a class. To predict a quantity, use the SVR Learner."
        )
    warn_of_lookalikes(context, labels)
    return Classes(tuple(labels), codes_of(target, labels))


def machine_names(labels: Sequence[Label], multiclass: Multiclass) -> list[str]:
    """The positive side comes first."""
    return [
        f"{labels[positive]} vs {'rest' if negative is None else labels[negative]}"
        for positive, negative in sides_of(len(labels), multiclass)
    ]


def class_facts(labels: Sequence[Label], multiclass: Multiclass) -> dict[str, str]:
    facts = {"Classes": listing(labels)}
    if len(labels) == 2:
        return facts | {"Positive class": str(labels[1])}
    return facts | {"Multiclass": multiclass.replace("_", " ")}


def class_predictions(labels: Sequence[Label], found: Prediction) -> Predictions:
    def by_class(values: Floats | None) -> dict[str, Floats]:
        return {} if values is None else dict(zip(map(str, labels), values.T, strict=True))

    chosen = label_array(labels).take(found.codes)
    return Predictions(chosen, by_class(found.scores), by_class(found.probabilities))
