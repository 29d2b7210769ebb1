"""From each class's score to a prediction."""

from collections.abc import Sequence

import numpy as np

from kernelflow.extend import Predictions
from kernelflow.extend.provisional import Floats, Label, label_array


def likeliest(classes: Sequence[Label], logs: Floats) -> Predictions:
    """`logs` has a row for each class: the logs of its probabilities, up to a constant."""
    shares = np.exp(logs - logs.max(axis=0))
    shares /= shares.sum(axis=0)
    chosen = label_array(classes).take(logs.argmax(axis=0))
    return Predictions(chosen, probabilities=dict(zip(map(str, classes), shares, strict=True)))
