"""The best split of a node's rows, over every threshold and category.

For classes, the arithmetic is in KNIME's order, since rounding decides between equal splits.
A row adds an amount to one of a part's sums: its weight to its class's or, for a numeric target,
its weight times its number to the only one.
"""

from typing import NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.trees.compiling import compiled, helper, sort_by
from kernelflow_ml.trees.trees import STOP, Places

GINI, GAIN_RATIO, VARIANCE = range(3)
NO_SPLIT = -np.inf
# KNIME tries every way to halve this many categories, and above that adds one at a time, which
# its bit masks can do for 31.
_EVERY_SUBSET, _GREEDY = 10, 31
_LOG_2 = float(np.log(2.0))


class Criteria(NamedTuple):
    measure: int
    min_rows: float
    # Whether to count missing cells, and fractions of rows, with KNIME's slips.
    as_knime: bool


class Targets(NamedTuple):
    """Of a node's rows."""

    columns: Indices
    amounts: Floats
    weights: Floats
    # Of all the rows: the amounts in each column, and the weight.
    sums: Floats
    weight: float


@compiled
def add_up(
    y: Floats, class_count: int, rows: Indices, weights: Floats
) -> tuple[Indices, Floats, Floats, Floats, float, bool]:
    """The columns, amounts and sums of `Targets`; the node's own sums and weight; if it is pure."""
    columns, amounts = np.zeros(len(rows), np.intp), np.zeros(len(rows))
    sums, own, weight = np.zeros(max(class_count, 1)), np.zeros(max(class_count, 1)), 0.0
    varies = False
    for place, row in enumerate(rows):
        column = columns[place] = int(y[row]) if class_count else 0
        # Numbers count from the first, so that a large mean drowns no digits.
        amounts[place] = weights[place] * (1.0 if class_count else y[row] - y[rows[0]])
        sums[column] += amounts[place]
        own[column] += weights[place] * (1.0 if class_count else y[row])
        weight += weights[place]
        varies |= y[row] != y[rows[0]]
    for column in range(class_count):  # Rounding may have swallowed the other classes.
        varies &= sums[column] != weight
    return columns, amounts, sums, own, weight, not varies


@helper
def _log2(number: float) -> float:
    return 0.0 if number < 1e-6 else float(np.log(number)) / _LOG_2


@helper
def _times_log2(number: float) -> float:
    return 0.0 if number < 1e-6 else number * float(np.log(number)) / _LOG_2


@helper
def _impurity(measure: int, sums: Floats, counts: Floats, known: float) -> float:
    """Of these parts together. The variance lacks a term that is the same for any split."""
    total = 0.0
    for part in range(len(counts)):
        count = counts[part]
        if count == 0:
            continue
        if measure == GINI:
            gini = 1.0
            for column in range(sums.shape[1]):
                share = sums[part, column] / count
                gini -= share * share
            total += count / known * gini
        elif measure == GAIN_RATIO:
            bits, all_bits = 0.0, _log2(count)
            for column in range(sums.shape[1]):
                bits -= sums[part, column] * (_log2(sums[part, column]) - all_bits)
            total += bits
        else:
            total -= sums[part, 0] * sums[part, 0] / count
    return total / known if measure == GAIN_RATIO else total


@helper
def _gain(measure: int, before: float, after: float, known: float, unknown: float) -> float:
    if measure == VARIANCE:
        return before - after
    return ((1.0 if measure == GINI else before) - after) * (known / (known + unknown))


@helper
def _split_bits(counts: Floats, known: float, unknown: float) -> float:
    """What the gain ratio divides by."""
    bits = 0.0
    for part in range(len(counts)):
        bits -= _times_log2(counts[part] / (known + unknown))
    return bits - _times_log2(unknown / (known + unknown))


@compiled
def best_threshold(
    x: Floats,
    features: Indices,
    rows: Indices,
    orders: Places,
    gap_starts: Indices,
    targets: Targets,
    criteria: Criteria,
) -> tuple[float, int, float, float, float]:
    """Its quality and feature, the numbers on either side, and the share of rows below it.

    `x` has a row per feature. For each of `features`, `orders` sorts the rows with the missing
    cells last, though none before its entry in `gap_starts` counts as missing.
    """
    (columns, amounts, weights, _, _), (measure, min_rows, as_knime) = targets, criteria
    sums, counts = np.zeros((2, len(targets.sums))), np.zeros(2)
    best = (NO_SPLIT, -1, 0.0, 0.0, 0.0)
    for number, feature in enumerate(features):
        cells, order = x[feature], orders[number]
        known, unknown = _known_part(cells, rows, order, gap_starts[number], targets, measure, sums)
        if known - (unknown if as_knime else 0.0) < 2 * min_rows:
            continue
        counts[0], counts[1] = known, 0.0
        before = _impurity(measure, sums, counts, known)
        for column in range(sums.shape[1]):
            sums[1, column], sums[0, column] = sums[0, column], 0.0
        counts[0], counts[1], high = 0.0, known, cells[rows[order[0]]]
        for place in range(1, len(order)):
            row, low, high = order[place - 1], high, cells[rows[order[place]]]
            too_few = counts[1] <= min_rows if as_knime else counts[1] - weights[row] < min_rows
            if too_few or high != high:
                break
            sums[0, columns[row]] += amounts[row]
            sums[1, columns[row]] -= amounts[row]
            counts[0] += weights[row]
            counts[1] -= weights[row]
            if high != low and counts[0] >= min_rows:
                if measure == VARIANCE:  # Spelt out, since the call would take most of the time.
                    after = -(sums[0, 0] ** 2 / counts[0] + sums[1, 0] ** 2 / counts[1])
                else:
                    after = _impurity(measure, sums, counts, known)
                quality = _gain(measure, before, after, known, unknown)
                if measure == GAIN_RATIO:
                    quality /= _split_bits(counts, known, unknown)
                if quality >= best[0]:
                    best = (quality, feature, low, high, counts[0] / (counts[0] + counts[1]))
    return best


@helper
def _known_part(
    cells: Floats,
    rows: Indices,
    order: Places,
    gap_start: int,
    targets: Targets,
    measure: int,
    sums: Floats,
) -> tuple[float, float]:
    """The weight of the rows with a cell and without. The former's sums go into the first part."""
    for column in range(sums.shape[1]):
        sums[1, column] = 0.0
    end, weight, by_class = len(order), 0.0, 0.0
    while end > gap_start and np.isnan(cells[rows[order[end - 1]]]):
        end -= 1
        sums[1, targets.columns[order[end]]] += targets.amounts[order[end]]
        weight += targets.weights[order[end]]
    for column in range(sums.shape[1]):
        by_class += sums[1, column]
        sums[0, column] = targets.sums[column] - sums[1, column]
    unknown = weight if measure == VARIANCE else by_class
    return targets.weight - unknown, unknown


@helper
def _tally(
    cells: Floats, size: int, rows: Indices, targets: Targets, criteria: Criteria
) -> tuple[Floats, Floats, Floats, float, float]:
    """Each category's sums and weight; two parts, of which the first has all; known and unknown."""
    own, own_counts = np.zeros((size, len(targets.sums))), np.zeros(size)
    sums, known, unknown = np.zeros((2, len(targets.sums))), 0.0, 0.0
    for place in range(len(rows)):
        cell = cells[rows[place]]
        if cell != cell and not criteria.as_knime:
            unknown += targets.weights[place]
            continue
        # KNIME judges a split as if the missing cells had the first category.
        code = int(cell) if cell == cell else 0
        own[code, targets.columns[place]] += targets.amounts[place]
        own_counts[code] += targets.weights[place]
    for code in range(size):
        count = 0.0
        for column in range(own.shape[1]):
            weight = own_counts[code] if criteria.measure == VARIANCE else own[code, column]
            sums[0, column] += own[code, column]
            count, known = count + weight, known + weight
        own_counts[code] = count
    return own, own_counts, sums, known, unknown


@compiled
def split_each_category(
    cells: Floats, size: int, rows: Indices, targets: Targets, criteria: Criteria
) -> tuple[float, Indices, Floats]:
    """The quality of this feature's split, each category's branch, and each branch's share."""
    own, counts, sums, known, unknown = _tally(cells, size, rows, targets, criteria)
    measure, whole, branches = criteria.measure, np.zeros(1), np.zeros(size, np.intp)
    whole[0], large = known, 0
    before = _impurity(measure, sums, whole, known)
    quality = _gain(measure, before, _impurity(measure, own, counts, known), known, unknown)
    if measure == GAIN_RATIO:
        quality /= _split_bits(counts, known, unknown)
    for code in range(size):
        large += counts[code] >= criteria.min_rows
        branches[code], counts[code] = code, counts[code] / known
    return quality if large > 1 else NO_SPLIT, branches, counts


@compiled
def halve_categories(
    cells: Floats, size: int, rows: Indices, targets: Targets, criteria: Criteria
) -> tuple[float, Indices, Floats]:
    """The same, for two branches."""
    own, own_counts, sums, known, unknown = _tally(cells, size, rows, targets, criteria)
    measure, counts, branches = criteria.measure, np.zeros(2), np.zeros(size, np.intp)
    counts[0] = known
    before = _impurity(measure, sums, counts, known)
    for column in range(own.shape[1]):
        sums[1, column], sums[0, column] = sums[0, column], 0.0
    for code in range(size):
        branches[code] = 1
    counts[0], counts[1] = 0.0, known
    halves = _Halves(own, own_counts, sums, counts, criteria, before, known, unknown)
    if measure == VARIANCE or size > _GREEDY:
        quality, counts[0], counts[1] = _in_order(halves, branches)
    elif size > _EVERY_SUBSET:
        quality, counts[0], counts[1] = _one_at_a_time(halves, branches)
    else:
        quality, counts[0], counts[1] = _every_subset(halves, branches)
    if measure == GAIN_RATIO and quality != NO_SPLIT:
        quality /= _split_bits(counts, known, unknown)
    counts[0], counts[1] = counts[0] / known, counts[1] / known
    return quality, branches, counts


class _Halves(NamedTuple):
    """Categories to part in two. All begin in the second half."""

    own: Floats
    own_counts: Floats
    sums: Floats
    counts: Floats
    criteria: Criteria
    before: float
    known: float
    unknown: float


@helper
def _moved(halves: _Halves, code: int, sign: float) -> float:
    """Move a category to the first half, or back, and give the gain."""
    own, own_counts, sums, counts, (measure, min_rows, _), before, known, unknown = halves
    for column in range(sums.shape[1]):
        amount = sign * own[code, column]
        weight = sign * own_counts[code] if measure == VARIANCE else amount
        sums[0, column] += amount
        sums[1, column] -= amount
        counts[0] += weight
        counts[1] -= weight
    if min(counts[0], counts[1]) < min_rows:
        return NO_SPLIT
    return _gain(measure, before, _impurity(measure, sums, counts, known), known, unknown)


@helper
def _every_subset(halves: _Halves, branches: Indices) -> tuple[float, float, float]:
    """In the order of the Gray code, so that each differs from the last by one category."""
    best, subset = (NO_SPLIT, 0.0, 0.0), 0
    for step in range(1, 1 << (len(branches) - 1)):
        code = 0
        while not step >> code & 1:
            code += 1
        subset ^= 1 << code
        gain = _moved(halves, code, 1.0 if subset >> code & 1 else -1.0)
        if gain > best[0]:
            best = (gain, halves.counts[0], halves.counts[1])
            for one in range(len(branches)):
                branches[one] = 1 - (subset >> one & 1)
    return best


@helper
def _one_at_a_time(halves: _Halves, branches: Indices) -> tuple[float, float, float]:
    """Move the category that gains most, while any gains."""
    best = (NO_SPLIT, 0.0, 0.0)
    while True:
        chosen = -1
        for code in range(len(branches)):
            if branches[code]:
                gain = _moved(halves, code, 1.0)
                if gain > best[0]:
                    best, chosen = (gain, halves.counts[0], halves.counts[1]), code
                _moved(halves, code, -1.0)
        if chosen < 0:
            return best
        _moved(halves, chosen, 1.0)
        branches[chosen] = 0


@helper
def _in_order(halves: _Halves, branches: Indices) -> tuple[float, float, float]:
    """Cut the categories, ordered by their mean or by their share of the largest class.

    For numbers and for two classes, no other subset is better.
    """
    column, found = 0, 0
    for other in range(halves.sums.shape[1]):
        column = other if halves.sums[1, other] > halves.sums[1, column] else column
    means, codes = np.zeros(len(branches)), np.zeros(len(branches), np.intp)
    for code in range(len(branches)):
        if halves.own_counts[code]:
            means[code], codes[found] = halves.own[code, column] / halves.own_counts[code], code
            found += 1
        else:
            branches[code] = STOP
    sort_by(codes, found, means)
    best, taken = (NO_SPLIT, 0.0, 0.0), 0
    for place in range(found - 1):
        gain = _moved(halves, codes[place], 1.0)
        if gain > best[0]:
            best, taken = (gain, halves.counts[0], halves.counts[1]), place + 1
    for place in range(taken):
        branches[codes[place]] = 0
    return best
