"""The explicit features whose inner product is the polynomial kernel."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np

from kernelflow_ml.arrays import Floats


class Monomial(NamedTuple):
    """weight · Π x[column] ^ powers[column]"""

    weight: float
    powers: dict[int, int]

    def of(self, x: Floats) -> Floats:
        product = np.full(len(x), self.weight)
        for column, power in self.powers.items():
            product *= x[:, column] ** power
        return product


def monomial_count(columns: int, power: int, bias: float) -> int:
    """A bias acts as one more column, which is constant."""
    return math.comb(columns + (bias > 0) + power - 1, power)


def monomials(columns: int, power: int, bias: float, gamma: float) -> Iterator[Monomial]:
    """The terms of (gamma x·z + bias)^power: the lower degrees first, and pure powers first."""
    for degree in range(0 if bias > 0 else power, power + 1):
        factor = math.comb(power, degree) * gamma**degree * bias ** (power - degree)
        terms = map(Counter, combinations_with_replacement(range(columns), degree))
        for powers in sorted(terms, key=len):
            orders = math.factorial(degree) // math.prod(map(math.factorial, powers.values()))
            yield Monomial(math.sqrt(factor * orders), dict(powers))
