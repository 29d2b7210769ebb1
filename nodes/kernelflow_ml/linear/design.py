"""The design matrix, which is never built whole: a million rows may have a thousand categories."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Mask, spans

# A block of this many numbers stays in the processor's cache.
_BLOCK_VALUES, _FEWEST_BLOCK_ROWS = 2**16, 1024
_ROWS_SAMPLED = 500
# A column that varies by less, or by a smaller share of its size, holds only rounding errors.
_SMALLEST_SPREAD, _SMALLEST_SHARE = 1e-100, 1e-14


class Terms:
    """What gets a coefficient: the intercept, the numbers, then each category but a text's first.

    `levels` has each feature's number of categories, or 0 if it is a number.
    """

    def __init__(self, levels: Sequence[int]) -> None:
        self.numbers = [feature for feature, count in enumerate(levels) if not count]
        self.count = 1 + len(self.numbers)
        # The terms of each text feature.
        self.dummies: dict[int, slice] = {}
        for feature, count in enumerate(levels):
            if count:
                self.dummies[feature] = slice(self.count, self.count + count - 1)
                self.count += count - 1

    @property
    def in_feature_order(self) -> Indices:
        features = [-1, *self.numbers]
        for feature, own in self.dummies.items():
            features += [feature] * (own.stop - own.start)
        return np.argsort(features, kind="stable")

    def blocks(self, x: Floats, centres: Floats | None = None) -> Iterator["Block"]:
        """In `x` a category is its number. `centres` has what to subtract from each term."""
        width = 1 + len(self.numbers)
        shift = 0 if centres is None else centres[1:width, None]
        for rows in spans(len(x), max(_BLOCK_VALUES // width, _FEWEST_BLOCK_ROWS, self.count)):
            columns = x[rows].T
            dense = np.empty((width, columns.shape[1]))
            dense[0] = 1
            np.subtract(columns[self.numbers] if self.dummies else columns, shift, out=dense[1:])
            codes = [(own, columns[at].astype(np.intp)) for at, own in self.dummies.items()]
            yield Block(rows, dense, codes)


@dataclass(frozen=True)
class Block:
    """Some rows of the design matrix X."""

    rows: slice
    # The intercept and the numbers, with a column for each row.
    dense: Floats
    # For each text feature, its terms and each row's category.
    codes: list[tuple[slice, Indices]]

    def values(self, coefficients: Floats) -> Floats:
        """X times each row of `coefficients`."""
        values = coefficients[:, : len(self.dense)] @ self.dense
        for own, codes in self.codes:
            values += np.insert(coefficients[:, own], 0, 0, axis=1).take(codes, axis=1)
        return values

    def add_sums(self, sums: Floats, factors: Floats) -> None:
        """Add Xᵀ times each row of `factors`."""
        sums[:, : len(self.dense)] += factors @ self.dense.T
        for own, codes in self.codes:
            for total, factor in zip(sums, factors, strict=True):
                total[own] += np.bincount(codes, factor, _levels(own))[1:]

    def add_products(self, products: Floats, weights: Floats) -> None:
        """Add Xᵀ diag(weights) X, of which only the upper triangle is right."""
        self.add_sums(products[: len(self.dense)], self.dense * weights)
        for place, (own, codes) in enumerate(self.codes):
            diagonal = np.arange(own.start, own.stop)
            products[diagonal, diagonal] += np.bincount(codes, weights, _levels(own))[1:]
            for other, other_codes in self.codes[place + 1 :]:
                height, width = _levels(own), _levels(other)
                pairs = np.bincount(codes * width + other_codes, weights, height * width)
                products[own, other] += pairs.reshape(height, width)[1:, 1:]


def _levels(dummies: slice) -> int:
    return int(dummies.stop - dummies.start + 1)


def mirrored(upper: Floats) -> Floats:
    return np.triu(upper) + np.triu(upper, 1).T


class Design:
    """The training rows. Numbers are centred, so that one like a date keeps its digits."""

    def __init__(
        self,
        x: Floats,
        terms: Terms,
        weights: Floats | None,
        has_intercept: bool,
        progress: Callable[[float], None],
    ) -> None:
        self.x, self.terms, self.has_intercept = x, terms, has_intercept
        # The weights have the mean 1, so that tolerances mean the same for all.
        self.mean_weight = 1.0 if weights is None else float(weights.mean())
        self.weights = np.ones(len(x)) if weights is None else weights / self.mean_weight
        self.centres = np.zeros(terms.count)
        if has_intercept:
            sample = x[:: max(len(x) // _ROWS_SAMPLED, 1)][:, terms.numbers]
            self.centres[1 : 1 + len(terms.numbers)] = np.median(sample, axis=0)
        self._progress, self._passes = progress, 0.0

    def report(self, passes: float = 0) -> None:
        """How many passes over the rows a fit takes is not known, so progress only nears 1."""
        self._passes += passes
        self._progress(self._passes / (self._passes + 3))

    def heartbeat(self, fraction: float) -> None:
        """The `progress` of a smaller fit within this one, which can then be cancelled too."""
        self.report()

    def blocks(self) -> Iterator[Block]:
        for block in self.terms.blocks(self.x, self.centres):
            self.report(block.dense.shape[1] / len(self.x))
            yield block

    @cached_property
    def products(self) -> Floats:
        products = np.zeros((self.terms.count, self.terms.count))
        for block in self.blocks():
            block.add_products(products, self.weights[block.rows])
        return mirrored(products)

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        """Each term's mean and mean square. A wide table has no room for all the products."""
        if self.terms.count <= len(self.x):
            return self.products[0] / len(self.x), self.products.diagonal() / len(self.x)
        means = np.zeros((1, self.terms.count))
        squares = np.zeros(1 + len(self.terms.numbers))
        for block in self.blocks():
            shares = self.weights[block.rows] / len(self.x)
            block.add_sums(means, shares[None])
            squares += block.dense**2 @ shares
        return means[0], np.append(squares, means[0, len(squares) :])

    @property
    def deviations(self) -> Floats:
        means, squares = self._moments
        return np.sqrt(np.maximum(squares - means**2, 0))

    @property
    def constant(self) -> Mask:
        """The terms that say nothing. Without an intercept, only those that are always 0."""
        sizes = np.sqrt(self._moments[1])
        return sizes <= np.maximum(_SMALLEST_SHARE * np.abs(self.centres), _SMALLEST_SPREAD)

    @property
    def usable(self) -> Indices:
        """The other terms, in the order of their features."""
        order = self.terms.in_feature_order[0 if self.has_intercept else 1 :]
        return order[~self.constant[order]]

    def uncentred(self, coefficients: Floats) -> Floats:
        """For the numbers as they came. The last axis goes over the terms."""
        moved = coefficients.copy()
        moved[..., 0] -= coefficients @ self.centres
        return moved
