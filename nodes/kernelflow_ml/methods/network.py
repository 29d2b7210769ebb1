"""A feed-forward network's way from its inputs to its outputs."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats, spans
from kernelflow_ml.team import Team

Activation = Literal["identity", "relu", "tanh", "logistic", "softmax"]
# How many values of neurons are held at a time.
_BLOCK = 2**18


class Layer(NamedTuple):
    # A row for each input, and a column for each neuron.
    coefficients: Floats
    biases: Floats
    activation: Activation


def _softmax(sums: Floats) -> Floats:
    powers = np.exp(sums - sums.max(axis=1, keepdims=True))
    shares: Floats = powers / powers.sum(axis=1, keepdims=True)
    return shares


_FUNCTIONS: dict[Activation, Callable[[Floats], Floats]] = {
    "identity": lambda sums: sums,
    "relu": lambda sums: np.maximum(sums, 0),
    "tanh": np.tanh,
    # Beyond this the power would overflow.
    "logistic": lambda sums: 1 / (1 + np.exp(np.minimum(-sums, 700))),
    "softmax": _softmax,
}


def forward(layers: Sequence[Layer], x: Floats, team: Team) -> Floats:
    """The last layer's values, with a row for each of `x`."""
    outputs = np.empty((len(x), len(layers[-1].biases)))
    widest = max(max(layer.coefficients.shape) for layer in layers)
    for span in spans(len(x), max(_BLOCK // widest, 1)):
        values = x[span]
        for coefficients, biases, activation in layers:
            values = _FUNCTIONS[activation](values @ coefficients + biases)
        outputs[span] = values
        team.advance(len(values) / len(x))
    return outputs
