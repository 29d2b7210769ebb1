"""k-medoids by the kernel's distance, d² = K(x, x) + K(z, z) − 2 K(x, z)."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, spans
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.methods.whole_gram import TILE, gram_matrix, require_distances, require_matrices
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import Team, assemble


@dataclass(frozen=True, eq=False)
class Clustering:
    # The row of x that stands for each cluster, ascending.
    medoids: Indices
    # Each row's cluster, and its distance from that cluster's medoid.
    codes: Indices
    distances: Floats


def fit_medoids(
    x: Floats, kernel: Kernel, count: int, resources: Resources = DEFAULT_RESOURCES
) -> Clustering:
    """Partitioning around medoids: choose them greedily, then make the best swap while one helps.

    It minimises the sum of the rows' distances from their medoids, and draws nothing at random.
    """
    require_distances(kernel)
    require_matrices(resources, len(x), 1)
    with assemble(resources) as team:
        distances = _as_distances(gram_matrix(kernel, x, team, 0.4))
        medoids = _choose(distances, count, team)
        while swap := _best_swap(distances, medoids, team):
            medoids[swap[0]] = swap[1]
    medoids.sort()
    return Clustering(medoids, distances[medoids].argmin(axis=0), distances[medoids].min(axis=0))


def _as_distances(gram: Floats) -> Floats:
    own = gram.diagonal().copy()
    for band in spans(len(gram), TILE):
        both = own[band, None] + own
        squares = both - 2 * gram[band]
        # What is left between equal rows is rounding.
        gram[band] = np.sqrt(np.where(squares > 1e-15 * both, squares, 0))
    return gram


def _choose(distances: Floats, count: int, team: Team) -> Indices:
    medoids, nearest = np.empty(count, np.intp), np.full(len(distances), np.inf)
    for number in range(count):
        if not nearest.any():
            raise FitError(
                f"The kernel tells only {number} of the rows apart, too few for {count} clusters. "
                "Lower 'clusters'."
            )
        team.advance(0.3 / count)
        bands = spans(len(distances), TILE)
        costs = [np.minimum(distances[band], nearest).sum(axis=1) for band in bands]
        medoids[number] = np.concatenate(costs).argmin()
        nearest = np.minimum(nearest, distances[medoids[number]])
    return medoids


def _best_swap(distances: Floats, medoids: Indices, team: Team) -> tuple[int, int] | None:
    """Which medoid to replace, and by which row; None if no swap lowers the cost."""
    ranked = np.sort(np.vstack([distances[medoids], np.full(len(distances), np.inf)]), axis=0)
    nearest, second = ranked[:2]
    members = np.eye(len(medoids))[distances[medoids].argmin(axis=0)]

    def costs_with(band: slice) -> Floats:
        # With a candidate added; and on top of that, what the rows of the medoid that goes lose.
        added = np.minimum(distances[band], nearest)
        losses = (np.minimum(distances[band], second) - added) @ members
        costs: Floats = added.sum(axis=1, keepdims=True) + losses
        return costs

    costs = np.vstack(team.map(costs_with, spans(len(distances), TILE)))
    row, medoid = np.unravel_index(costs.argmin(), costs.shape)
    return (int(medoid), int(row)) if costs.min() < nearest.sum() * (1 - 1e-12) else None
