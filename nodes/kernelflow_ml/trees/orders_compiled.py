"""A node's rows in the order of each numeric feature."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.trees.compiling import compiled, helper
from kernelflow_ml.trees.trees import Places


@compiled
def kept_orders(orders: Places, members: Indices) -> Places:
    """The orders of some of the rows, which saves sorting them again."""
    places = np.zeros(orders.shape[1], np.int32)
    for place, member in enumerate(members):
        places[member] = place + 1
    kept = np.zeros((len(orders), len(members)), np.int32)
    for feature in range(len(orders)):
        count = at = 0
        while count < len(members):  # Without a branch, which could not be foreseen.
            place = places[orders[feature, at]]
            kept[feature, count] = place - 1
            count += place > 0
            at += 1
    return kept


@compiled
def knime_orders(x: Floats, features: Indices, rows: Indices) -> tuple[Places, Indices]:
    """The orders as KNIME makes them, each from the last, and where their missing cells start.

    It moves those to the end, but overlooks the row where its two cursors meet. A missing cell
    there is sorted among the numbers, and ends the search for a threshold where it lands. So
    KNIME's tree can be had only by making the same swaps.
    """
    orders = np.zeros((len(features), len(rows)), np.int32)
    gap_starts, cells = np.zeros(len(features), np.intp), np.zeros(len(rows))
    waiting = np.zeros(len(rows), np.intp)
    for number, feature in enumerate(features):
        order = orders[number]
        for place in range(len(rows)):
            order[place] = orders[number - 1, place] if number else place
            cells[place] = x[feature, rows[order[place]]]
        front, back = 0, len(rows) - 1
        while front < back:
            if np.isnan(cells[back]):
                back -= 1
                continue
            if np.isnan(cells[front]):
                _swap(cells, order, front, back)
                back -= 1
            front += 1
        gap_starts[number] = back + 1
        _quicksort(cells, order, back, waiting)
    return orders, gap_starts


@helper
def _swap(cells: Floats, order: Places, one: int, other: int) -> None:
    cells[one], cells[other] = cells[other], cells[one]
    order[one], order[other] = order[other], order[one]


@helper
def _quicksort(cells: Floats, order: Places, last: int, waiting: Indices) -> None:
    """Hoare's, about the middle cell. `waiting` holds the ends of the stretches to come."""
    first = depth = 0
    # Some orders would take for ever, and overflow KNIME's stack. Those get scattered pivots.
    patience = 500 * len(cells)
    while first < last or depth:
        if first >= last:
            depth -= 1
            first, last = last + 1, waiting[depth]
            continue
        patience -= last - first
        middle = (first + last) // 2 if patience > 0 else first + patience * 40503 % (last - first)
        low, high, pivot = first, last, cells[middle]
        while low < high:
            while cells[low] < pivot and low < high:
                low += 1
            while cells[high] > pivot and low < high:
                high -= 1
            if low < high:
                _swap(cells, order, low, high)
                low, high = low + 1, high - 1
        waiting[depth], depth = last, depth + 1
        last = high - 1 if low == high and cells[high] > pivot else high
