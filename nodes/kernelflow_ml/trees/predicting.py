"""Sending rows down trees."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, spans
from kernelflow_ml.resources import DEFAULT_RESOURCES, Resources
from kernelflow_ml.team import assemble
from kernelflow_ml.trees.trees import STOP, Places, Trees

# Python makes this many walks from a root to a leaf long before numba would have loaded.
_FEW_WALKS = 1_000
# Few enough rows to stay in the processor's cache, and few enough walks to cancel between.
_ROWS_AT_ONCE, _WALKS_AT_ONCE = 8192, 2**20


class Arrival(NamedTuple):
    # The values of the nodes where each row ended, added up.
    sums: Floats
    # Where each row ended in the last tree.
    ends: Indices


def descend(
    trees: Trees, x: Floats, outputs: int, resources: Resources = DEFAULT_RESOURCES
) -> Arrival:
    """If a node has one value for several `outputs`, the trees serve those in turn.

    A missing cell is NaN. A category's code may be `STOP`, for one that has no branch anywhere.
    """
    x = np.asfortranarray(x)
    found = Arrival(np.zeros((len(x), outputs)), np.zeros(len(x), np.intp))
    is_quick = len(x) * len(trees.roots) <= _FEW_WALKS and not _compiled_walk.cache_info().currsize
    walk: Callable[..., None] = _walk if is_quick else _compiled_walk()
    parts = spans(len(x), max(min(_ROWS_AT_ONCE, _WALKS_AT_ONCE // len(trees.roots)), 1))
    with assemble(resources) as team:

        def send(rows: slice) -> None:
            walk(x[rows], found.sums[rows], found.ends[rows], *trees.arrays().values())
            team.advance(1 / len(parts))

        team.map(send, parts)
    return found


@cache
def _compiled_walk() -> Callable[..., None]:
    from kernelflow_ml.trees.compiling import compiled

    return compiled(_walk)


def _walk(
    x: Floats,
    sums: Floats,
    ends: Indices,
    roots: Places,
    features: Places,
    thresholds: Floats,
    first_children: Places,
    child_counts: Places,
    missing_branches: Places,
    values: Floats,
    table_starts: Places,
    tables: Places,
) -> None:
    """All rows take a step before any takes the next, so that the processor can overlap them."""
    width, walking = values.shape[1], np.empty(len(x), np.uintp)
    for tree in range(len(roots)):
        for row in range(len(x)):
            ends[row], walking[row] = roots[tree], row
        count = len(x) if child_counts[roots[tree]] else 0
        while count:
            steps, count = count, 0
            for step in range(steps):
                one = walking[step]
                node = np.uintp(ends[one])
                cell, threshold = x[one, np.uintp(features[node])], thresholds[node]
                branch = np.intp(cell > threshold)
                if cell != cell or table_starts[node]:
                    branch = np.intp(missing_branches[node] if cell != cell else STOP)
                    if cell >= 0:
                        rank = tables[table_starts[node] + int(cell)]
                        branch = np.intp(rank > threshold) if threshold == threshold else rank
                    if not 0 <= branch < child_counts[node]:
                        continue
                ends[one] = child = first_children[node] + branch
                walking[count] = one
                count += int(child_counts[np.uintp(child)] > 0)
        output = tree * width % sums.shape[1]
        for place in range(width):
            for row in range(len(x)):
                sums[row, output + place] += values[np.uintp(ends[row]), place]
