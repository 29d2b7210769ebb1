"""The linear equations of a Newton step, solved by SciPy's Cholesky factorization.

Clipped variables `jump` to their bounds. The free ones `move`, and each group's level `shifts`:

    K[free, :] (jump + move) + ridge × move + memberᵀ shifts = pull
    member move = owed

where `member[g, i]` is 1 if the i-th free variable is in group g.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import lapack

from kernelflow_ml.arrays import Floats, Indices, as_dense, spans
from kernelflow_ml.gram.matrices import Gram, LinearGram


@dataclass(frozen=True, eq=False)
class Equations:
    """`jump` has a value for every variable, `owed` for every group, the rest for the free ones."""

    jump: Floats
    free: Indices
    ridge: Floats
    pull: Floats
    member: Floats
    owed: Floats

    def solve(self, gram: Gram) -> tuple[Floats, Floats]:
        """The moves and the shifts."""
        jumping = np.flatnonzero(self.jump)
        if isinstance(gram, LinearGram) and len(self.free) > gram.features:
            return self._by_features(gram, gram.normal(jumping, self.jump[jumping]))
        pushed = gram.product(jumping, self.jump[jumping], self.free)
        return self._by_rows(gram.block(self.free), self.pull - pushed)

    def _by_rows(self, block: Floats, pull: Floats) -> tuple[Floats, Floats]:
        solved = _solve(block, self.ridge, np.column_stack([pull, *self.member]))
        move, per_shift, shifts = solved[:, 0], solved[:, 1:], np.zeros(len(self.owed))
        inverse = np.linalg.pinv(self.member @ per_shift)
        for _ in range(2):  # The second pass mends the rounding of the first.
            further = inverse @ (self.member @ move - self.owed)
            move, shifts = move - per_shift @ further, shifts + further
        return move, shifts

    def _by_features(self, gram: LinearGram, normal: Floats) -> tuple[Floats, Floats]:
        """Solve for the change in the weight vector: few equations, however many rows are free."""
        pieces, roots = spans(len(self.free), 2**17 // gram.features), np.sqrt(self.ridge)

        def design(span: slice) -> Floats:
            return np.hstack([as_dense(gram.operands[self.free[span]]), self.member[:, span].T])

        side = np.concatenate([normal, -self.owed])
        square = np.zeros((len(side), len(side)))
        for span in pieces:
            gram.team.checkpoint()
            scaled = design(span) / roots[span, None]
            square += scaled.T @ scaled
            side += scaled.T @ (self.pull[span] / roots[span])
        change = _solve(square, np.arange(len(side)) < gram.features, side)
        move = (self.pull - np.concatenate([design(span) @ change for span in pieces])) / self.ridge
        # Rounding must not change a group's sum.
        move += (self.owed - self.member @ move) / self.member.sum(axis=1) @ self.member
        return move, change[gram.features :]


def _solve(matrix: Floats, ridge: Floats, sides: Floats) -> Floats:
    diagonal = matrix.diagonal().copy()
    # Rounding can leave the matrix just short of positive definite. A larger diagonal cures that.
    for extra in (0.0, 1e-14, 1e-12, 1e-9, 1e-6, 1e-3, 1.0):
        np.fill_diagonal(matrix, diagonal * (1 + extra) + ridge)
        factor, failure = lapack.dpotrf(matrix.T, lower=1, clean=0)
        if not failure:
            return np.asarray(lapack.dpotrs(factor, sides, lower=1)[0])
    return np.zeros_like(sides)
