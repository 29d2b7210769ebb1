"""What every learner's model offers, so that one Predictor serves them all."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelflow.extend import Column, Context, Model, ModelSpec, PortType, Schema
from kernelflow_ml.resources import Resources
from kernelflow_nodes.kernels.rows import FeatureRows


@dataclass(frozen=True)
class PredictiveSpec(ModelSpec):
    # All the columns that the model needs.
    features: tuple[str, ...]
    # Those of the features that had been through a normalizer.
    normalized_features: tuple[str, ...]
    target: Column
    has_decision_values: bool
    has_probabilities: bool
    # Those of the features that hold text. The others hold numbers.
    text_features: tuple[str, ...] = ()
    # Numeric columns that it gives besides a prediction or, unless it `predicts`, instead of one.
    appends: tuple[str, ...] = ()
    predicts: bool = True

    def for_table(self, table: Schema) -> "PredictiveSpec":
        """Some models take whichever of a family of features the table has."""
        return self

    def to_state(self) -> dict[str, Any]:
        """What a model file keeps of it. The rest follows from the kind of model."""
        return {
            "features": self.features,
            "normalized_features": self.normalized_features,
            "target": self.target.name,
            "target_normalized": self.target.normalized,
        }


PREDICTIVE_MODEL = PortType("learner's model", PredictiveSpec)


@dataclass(frozen=True)
class Request:
    """What a Predictor wants besides the predictions."""

    decision_values: bool
    probabilities: bool


@dataclass(frozen=True)
class Predictions:
    """A value for each row; the two mappings are by the class's name."""

    values: Any
    decision_values: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    probabilities: Mapping[str, NDArray[np.float64]] = field(default_factory=dict)
    # One for each of the spec's `appends`.
    appended: Sequence[NDArray[np.float64]] = ()


class PredictiveModel(Model):
    @property
    @abstractmethod
    def spec(self) -> PredictiveSpec: ...

    @abstractmethod
    def predict(
        self, context: Context, rows: FeatureRows, request: Request, resources: Resources
    ) -> Predictions:
        """Predict rows that hold the spec's features, with no cell missing."""
