"""Cholesky factors, a block at a time: one call of LAPACK could be neither shared nor cancelled."""

import numpy as np
from scipy.linalg import cholesky, lapack

from kernelflow_ml.arrays import Floats, Indices, Reals, spans
from kernelflow_ml.gram.matrices import ComputedGram
from kernelflow_ml.team import Team

BLOCK = 256
# A landmark adds nothing if the others explain all but this share of its K(x, x).
_NEGLIGIBLE = 1e-10


def factorize(matrix: Floats, team: Team) -> Floats:
    """Turn the lower triangle of a positive definite matrix into its Cholesky factor."""
    for span in spans(len(matrix), BLOCK):
        done, below = slice(span.start), slice(span.stop, None)
        _subtract_product(
            matrix[span.start :, span], matrix[span.start :, done], matrix[span, done].T, team
        )
        matrix[span, span] = cholesky(matrix[span, span], lower=True, check_finite=False)
        if span.stop < len(matrix):
            matrix[below, span] = matrix[below, span] @ _inverse(matrix[span, span]).T
    return matrix


def whitening(gram: ComputedGram, rows: Indices) -> tuple[Indices, Floats]:
    """Independent ones among the rows, and a lower triangle W with W K[kept, kept] Wᵀ = I."""
    kept, lower = _pivoted_factor(gram.block(rows), gram.team)
    for span in spans(len(kept), BLOCK):  # The factor turns into its inverse, from the top down.
        done, own = slice(span.start), _inverse(lower[span, span])
        left = np.zeros((span.start, len(own)))
        _subtract_product(left, lower[done, done].T, (own @ lower[span, done]).T, gram.team)
        lower[span, done], lower[span, span] = left.T, own
    return kept, lower


def _pivoted_factor(gram: Reals, team: Team) -> tuple[Indices, Floats]:
    """Takes the rows that those before explain worst first, until the rest is negligible."""
    sizes = np.sqrt(gram.diagonal().clip(0))
    factor, unexplained = np.zeros(gram.shape), np.sign(sizes)
    scales = np.divide(1, sizes, out=np.zeros(len(sizes)), where=sizes > 0)
    kept = np.zeros(0, np.intp)
    while (worst := unexplained.max()) > _NEGLIGIBLE:
        block = np.argsort(-unexplained, kind="stable")[:BLOCK]
        block, known = block[unexplained[block] > _NEGLIGIBLE], factor[:, : len(kept)]
        panel = gram[block].T * scales[:, None] * scales[block]
        _subtract_product(panel, known, known[block].T, team)
        # A pivot far below those that still wait would magnify their rounding.
        least = max(worst / 100, _NEGLIGIBLE / 2)
        corner, order, rank, _ = lapack.dpstrf(panel[block], tol=least, lower=1)
        chosen = order[:rank] - 1
        columns = panel[:, chosen] @ _inverse(corner[:rank, :rank]).T
        factor[:, len(kept) : len(kept) + rank] = columns
        kept = np.append(kept, block[chosen])
        unexplained -= (columns**2).sum(axis=1)
        unexplained[block[chosen] if rank else block] = 0
    lower = factor[kept, : len(kept)]
    lower *= sizes[kept, None]
    lower *= np.tri(len(kept), dtype=bool)
    return kept, lower


def _inverse(lower: Floats) -> Floats:
    return np.tril(lapack.dtrtri(lower, lower=1)[0]) if len(lower) else lower


def _subtract_product(total: Floats, left: Floats, right: Floats, team: Team) -> None:
    def subtract(span: slice) -> None:
        total[span] -= left[span] @ right

    team.map(subtract, spans(len(total) if len(right) else 0, BLOCK))
