"""An order of a feature's categories, for a tree that can only split numbers."""

import numpy as np

from kernelflow_ml.arrays import Floats, Indices


def drawn_ranks(codes: Indices, size: int, y: Floats, random: np.random.Generator) -> Indices:
    """Each category's place in the order of the means of `y`, as far as those can be trusted.

    The plain means would let a column of ids give the answer away. So each is drawn from its
    posterior, in a normal model whose spread between categories is estimated from all of them. A
    column that says nothing thus gets a random order, and a rare category a rough place.
    """
    counts = np.bincount(codes, minlength=size)
    means = random.standard_normal(size)
    if (present := np.count_nonzero(counts)) > 1 and (variance := y.var(ddof=1)) > 0:
        sums = np.bincount(codes, (y - y.mean()) / np.sqrt(variance), size)
        beyond_chance = (sums**2 / np.maximum(counts, 1)).sum() - (present - 1)
        spread = beyond_chance / (len(y) - (counts**2).sum() / len(y))
        if spread > 1e-9:
            precisions = counts + 1 / spread
            means = sums / precisions + means / np.sqrt(precisions)
    return np.argsort(np.argsort(means))
