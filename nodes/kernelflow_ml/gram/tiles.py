"""Compiled loops over tiles of kernel values. `np.dot` here is SciPy's BLAS.

A tile starts as a matrix product, and a link function turns it into kernel values while it is
still in the processor's cache. Each function is compiled for float32 and float64 as needed.
"""

import math

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS now, so that its threads can be limited)

from kernelflow_ml.arrays import Floats, Indices, Reals
from kernelflow_ml.compiling import compiled, helper
from kernelflow_ml.gram.exponential import exp2

EXP2, TANH = -1, -2  # Any other link is a whole power.


@helper
def _raise(values: Reals, power: int) -> None:
    if power <= 3:  # The usual powers, in a loop that vectorises.
        one = values.dtype.type(1)
        for k in range(len(values)):
            values[k] *= (values[k] if power > 1 else one) * (values[k] if power > 2 else one)
    else:
        for k in range(len(values)):
            base = values[k]
            for _ in range(power - 1):
                values[k] *= base


@helper
def _apply_link(values: Reals, link: int) -> None:
    if link == EXP2:
        for k in range(len(values)):
            values[k] = exp2(values[k])
    elif link == TANH:
        one, rate = values.dtype.type(1), values.dtype.type(-2 / math.log(2))
        for k in range(len(values)):
            decay = exp2(rate * abs(values[k]))
            values[k] = math.copysign((one - decay) / (one + decay), values[k])
    else:
        _raise(values, link)


@compiled
def fill_tile(vectors: Reals, rows: Reals, link: int, tile: Reals) -> None:
    """tile[v, r] = link(vectors[v] · rows[r])"""
    np.dot(vectors, rows.T, tile)
    _apply_link(tile.reshape(tile.size), link)


@compiled
def add_sums(
    vectors: Reals,
    rows: Reals,
    link: int,
    starts: Indices,
    machines: Indices,
    weights: Floats,
    scratch: Reals,
    sums: Floats,
) -> None:
    """sums[m, r] += Σ weight[v, m] · link(vectors[v] · rows[r]), a tile at a time.

    `starts`, `machines` and `weights` are a sparse matrix with a row for each vector.
    `scratch` has the shape of a tile.
    """
    height, width = scratch.shape
    room = scratch.reshape(scratch.size)
    for left in range(0, len(rows), width):
        right = min(left + width, len(rows))
        for top in range(0, len(vectors), height):
            bottom = min(top + height, len(vectors))
            tile = room[: (bottom - top) * (right - left)].reshape(bottom - top, right - left)
            fill_tile(vectors[top:bottom], rows[left:right], link, tile)
            for v in range(top, bottom):
                for entry in range(starts[v], starts[v + 1]):
                    weight, total = weights[entry], sums[machines[entry], left:right]
                    for r in range(right - left):
                        total[r] += weight * tile[v - top, r]


@compiled
def add_lines(lines: Reals, chosen: Indices, weights: Floats, total: Floats) -> None:
    """total += weights @ lines[chosen], summed in float64 and without a copy."""
    for k in range(len(chosen)):
        line, weight = chosen[k], weights[k]
        for r in range(len(total)):
            total[r] += weight * lines[line, r]


@compiled
def gather_block(
    lines: Reals, chosen: Indices, columns: Indices, rest: Reals, block: Reals
) -> None:
    """block = lines[chosen][:, columns], where a line of −1 is not there.

    The block is symmetric, so only values between two such lines are unknown: `rest` has those.
    """
    size = len(columns)
    for a in range(size):
        line = chosen[a]
        if line >= 0:
            for b in range(size):
                block[a, b] = lines[line, np.uintp(columns[b])]
    row = 0
    for a in range(size):
        if chosen[a] < 0:
            column = 0
            for b in range(size):
                if chosen[b] < 0:
                    block[a, b] = rest[row, column]
                    column += 1
                else:
                    block[a, b] = block[b, a]
            row += 1
