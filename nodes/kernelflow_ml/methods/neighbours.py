"""Nearest neighbours by the kernel's distance, d² = K(x, x) + K(z, z) − 2 K(x, z)."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, spans
from kernelflow_ml.kernels import Kernel, Rbf, squared_distances
from kernelflow_ml.methods.whole_gram import TILE, kernel_values
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import assemble

_VALUES_AT_ONCE = 2**19


def neighbour_votes(
    x: Floats,
    codes: Indices,
    new: Floats,
    kernel: Kernel,
    count: int,
    resources: Resources = DEFAULT_RESOURCES,
) -> Floats:
    """For each new row, each class's share of its `count` nearest rows of x.

    Of rows that are equally near, the earlier ones count.
    """
    votes = np.zeros((len(new), codes.max() + 1))
    with assemble(resources) as team:
        own = kernel.diagonal(x)

        def remoteness(rows: Floats) -> Floats:
            """Anything that orders x as its distance from each of the rows does."""
            if isinstance(kernel, Rbf):  # The same order, also where its values round to 0.
                return squared_distances(rows, x)
            return own - 2 * kernel_values(kernel, rows, x, team)

        def vote(span: slice) -> None:
            distances = remoteness(new[span])
            limit = np.partition(distances, count - 1, axis=1)[:, count - 1, None]
            nearer, level = distances < limit, distances == limit
            places = count - nearer.sum(axis=1, keepdims=True)
            rows, neighbours = np.nonzero(nearer | (level & (level.cumsum(axis=1) <= places)))
            np.add.at(votes[span], (rows, codes[neighbours]), 1)
            team.advance(len(distances) / len(new))

        team.map(vote, spans(len(new), min(_VALUES_AT_ONCE // len(x) + 1, TILE)))
    return votes / count
