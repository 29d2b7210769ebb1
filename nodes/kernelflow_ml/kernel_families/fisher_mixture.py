"""The Fisher kernel of a Gaussian mixture, as features whose inner product it is."""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, first_least, spans
from kernelflow_ml.budget import require_room
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernels import squared_distances
from kernelflow_ml.resources import Resources
from kernelflow_ml.team import assemble

_MOST_STEPS = 200
_SETTLED = 1e-6
# As a share of a column's variance. Without it, a component can shrink onto repeated values.
_ADDED_VARIANCE = 1e-3
_ROWS_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Mixture:
    """Gaussians with independent columns. Each array has a row for each of them."""

    weights: Floats
    means: Floats
    variances: Floats

    def memberships(self, x: Floats) -> tuple[Floats, Floats]:
        """P(component | row), and each row's log-likelihood up to a constant."""
        logs = np.log(self.weights) - 0.5 * np.column_stack(
            [
                ((x - mean) ** 2 / variance + np.log(variance)).sum(axis=1)
                for mean, variance in zip(self.means, self.variances, strict=True)
            ]
        )
        totals = np.logaddexp.reduce(logs, axis=1, keepdims=True)
        return np.exp(logs - totals), totals[:, 0]

    def scores(self, x: Floats) -> Floats:
        """Each row's gradient of log p, by the log-weights, the means and the log-variances."""
        memberships, _ = self.memberships(x)
        standard = (x[:, None] - self.means) / np.sqrt(self.variances)
        by_shape = memberships[:, :, None] * np.concatenate([standard, standard**2 - 1], axis=2)
        return np.hstack([memberships - self.weights, by_shape.reshape(len(x), -1)])


def fit_mixture(
    x: Floats, shares: Floats, components: int, seed: int, resources: Resources
) -> Mixture:
    """By expectation-maximisation, from centres that are drawn far apart.

    `shares` are the rows' weights, and sum to 1. The same rows in sorted order give the same draw,
    whether a row is repeated or weighted.

    It refuses at once if the whitening or the features would not fit the budget later.
    """
    count = components * (1 + 2 * x.shape[1])
    what = f"The Fisher kernel of {count:,} parameters and {len(x):,} rows"
    values = max(4 * count**2, 4 * components * len(x), count * len(x))
    require_room(resources, values, what, "use fewer components, columns or rows")
    spreads = shares @ (x - shares @ x) ** 2
    spreads = np.where((np.ptp(x, axis=0) > 0) & (spreads > 0), spreads, 1.0)
    standard = x / np.sqrt(spreads)
    centres = _far_apart(standard, shares, components, seed)
    nearest = first_least(squared_distances(standard, centres))
    memberships, likelihood = np.eye(components)[nearest], -np.inf
    with assemble(resources) as team:
        for _ in range(_MOST_STEPS):
            team.advance(1 / _MOST_STEPS)
            sizes = shares @ memberships + 1e-15
            parts = (memberships / sizes).T * shares
            means = parts @ x
            variances = [part @ (x - mean) ** 2 for part, mean in zip(parts, means, strict=True)]
            mixture = Mixture(sizes, means, variances + _ADDED_VARIANCE * spreads)
            memberships, likelihoods = mixture.memberships(x)
            before, likelihood = likelihood, float(shares @ likelihoods)
            if abs(likelihood - before) < _SETTLED:
                break
    return mixture


def whitening(mixture: Mixture, x: Floats, shares: Floats, resources: Resources) -> Floats:
    """W with W Wᵀ = I⁻¹, where I is the mean of g gᵀ over the scores g of these rows."""
    count = len(mixture.weights) + 2 * mixture.means.size
    information = np.zeros((count, count))
    with assemble(resources) as team:
        for span in spans(len(x), _ROWS_AT_ONCE):
            team.checkpoint()
            scores = mixture.scores(x[span])
            information += (scores.T * shares[span]) @ scores
        values, vectors = np.linalg.eigh(information)
    # The weights sum to 1, so that I is always singular.
    informative = values > 1e-10 * values[-1]
    white: Floats = vectors[:, informative] / np.sqrt(values[informative])
    return white


def mixture_features(mixture: Mixture, white: Floats, x: Floats, resources: Resources) -> Floats:
    what = f"The Fisher scores of {len(x):,} rows"
    require_room(resources, len(x) * white.shape[1], what, "use fewer rows or components")
    features = np.empty((len(x), white.shape[1]))
    with assemble(resources) as team:
        for span in spans(len(x), _ROWS_AT_ONCE):
            team.checkpoint()
            features[span] = mixture.scores(x[span]) @ white
    return features


def _far_apart(x: Floats, shares: Floats, count: int, seed: int) -> Floats:
    """Rows drawn in turn, each with odds of its share times its squared distance from the rest."""
    random = np.random.default_rng(seed)
    chosen = [random.choice(len(x), p=shares)]
    distances = np.full(len(x), np.inf)
    while len(chosen) < count:
        distances = np.minimum(distances, ((x - x[chosen[-1]]) ** 2).sum(axis=1))
        if not distances.any():
            raise FitError(
                f"A mixture of {count} components needs as many distinct rows, but there are only "
                f"{len(chosen)}. Lower the kernel's 'components'."
            )
        chosen.append(random.choice(len(x), p=shares * distances / (shares @ distances)))
    return x[chosen]
