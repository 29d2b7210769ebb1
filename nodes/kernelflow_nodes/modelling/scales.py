"""Warnings of features whose units, and not their content, would decide the result."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from kernelflow.extend import Context, listing
from kernelflow_ml.arrays import Floats

_ROWS_SAMPLED = 2000
# A column that varies this many times more than the middle one leaves the others no say.
_DOMINANT = 20
# A network's first weights and its steps are made for values of about 1.
_SMALL, _LARGE = 1e-3, 20


def warn_of_dominant(context: Context, x: Floats, features: Sequence[str], result: str) -> None:
    """For a method that goes by distances. `result` is what it finds, such as "clusters"."""
    spreads = _sample(x).std(axis=0)
    varying = np.sort(spreads[spreads > 0])
    # Normalized columns have a deviation of about 1, whatever their neighbours have.
    limit = max(_DOMINANT * varying[(len(varying) - 1) // 2], 2) if len(varying) else np.inf
    if names := list(compress(features, spreads > limit)):
        context.warn(
            f"The values of {listing(names)} vary far more than the others, and so all but decide "
            f"the {result}. Put a Normalizer before this node."
        )


def warn_of_unscaled(context: Context, x: Floats, features: Sequence[str]) -> None:
    """For a method that needs values of about 1."""
    sample = _sample(x)
    reach = np.ptp(sample, axis=0)
    # The range of a normalized column may be small in a sample, if it has an outlier.
    is_small = np.array(
        [0 < own < _SMALL and np.ptp(x[:, n]) < _SMALL for n, own in enumerate(reach)]
    )
    if names := list(compress(features, is_small | (np.abs(sample).mean(axis=0) > _LARGE))):
        context.warn(
            f"The values of {listing(names)} are on a scale far from 1, on which a network learns "
            "badly. Put a Normalizer before this node."
        )


def _sample(x: Floats) -> Floats:
    return x[:: max(len(x) // _ROWS_SAMPLED, 1)]
