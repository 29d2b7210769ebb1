"""What every learner's model offers, so that one Predictor serves them all."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kernelflow.extend import Column, Context, Model, ModelSpec, PortType
from kernelflow_ml.resources import Resources


@dataclass(frozen=True)
class PredictiveSpec(ModelSpec):
    features: tuple[str, ...]
    # Those of the features that had been through a normalizer.
    normalized_features: tuple[str, ...]
    target: Column
    has_decision_values: bool
    has_probabilities: bool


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


class PredictiveModel(Model):
    @property
    @abstractmethod
    def spec(self) -> PredictiveSpec: ...

    @abstractmethod
    def predict(
        self, context: Context, x: NDArray[np.float64], request: Request, resources: Resources
    ) -> Predictions:
        """Predict rows whose columns are the spec's features, with no cell missing."""
