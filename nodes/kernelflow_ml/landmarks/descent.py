"""Minimise ½‖w‖² + loss(w·φ(x) + b), for machines that share their passes over the rows.

A step is Newton's, with conjugate gradients to make up for a rough Hessian. The gradient and the
line search see every row. The bias is kept at its best throughout.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.landmarks.features import Features
from kernelflow_ml.landmarks.hessian import Hessian
from kernelflow_ml.landmarks.loss import Hinges

_MOST_STEPS = 1000  # In one stage.
_LONGEST_STEP = 4  # In Newton steps.


class Descent:
    """One machine on its way to the optimum. Its `normal` is w."""

    def __init__(self, size: int) -> None:
        self.normal, self.bias, self.steps = np.zeros(size), 0.0, 0

    def begin(self, hinges: Hinges, features: Features, unbiased: Floats) -> None:
        """Go on with another loss, on rows whose w·φ(x) is `unbiased`."""
        self._hinges, self._hessian = hinges, Hessian(features)
        self.values = unbiased + self.bias
        self.pulls = np.zeros(len(unbiased))
        self.gradient = self.normal.copy()  # w − Σ pull · φ(x)
        self.is_stuck = False
        self._last: tuple[Floats, Floats, Floats] | None = None

    @property
    def gap(self) -> float:
        """The duality gap as a share of ½‖w‖². It bounds the square of w's relative error."""
        # If the best w is 0, the gradient ends as the rounding of its terms.
        size = max(float(self.normal @ self.normal), 1e-16 * float(self.pulls @ self.pulls), 1e-300)
        return float(self.gradient @ self.gradient / size)

    def settle(self) -> Floats:
        """Move the bias to its best, and return how the rows' pulls have changed."""
        shift = self._hinges.best_shift(self.values)
        self.bias += shift
        self.values += shift
        before, self.pulls = self.pulls, self._hinges.pulls(self.values)
        return self.pulls - before

    def direction(self) -> Floats:
        """The farthest that w may move next."""
        self._curvatures = self._hinges.curvatures(self.values)
        is_new = self._hessian.renew(self._curvatures)
        direction = newton = -self._hessian.solve(self.gradient)
        if self._last and not is_new:  # Polak and Ribière's rule.
            last_gradient, last_newton, last_direction = self._last
            momentum = (self.gradient - last_gradient) @ newton / (last_gradient @ last_newton)
            direction = newton + max(float(momentum), 0) * last_direction
            if direction @ self.gradient >= 0:
                direction = newton
        self._last = self.gradient.copy(), newton, direction
        return _LONGEST_STEP * direction

    def move(self, direction: Floats, change: Floats) -> None:
        """Go to the best point along the direction, which changes w·φ(x) by `change`."""
        # The best bias follows, so that the rows in the band stay where they are on average.
        weights = self._curvatures if self._curvatures.any() else None
        shift = -float(np.average(change, weights=weights))
        change = change + shift
        step = self._hinges.best_step(
            self.values, change, float(self.normal @ direction), float(direction @ direction)
        )
        self.normal += step * direction
        self.gradient += step * direction
        self.bias += step * shift
        self.values += step * change
        self.steps += 1
        self.is_stuck = step == 0


def descend(
    machines: Sequence[Descent],
    losses: Sequence[Hinges],
    features: Features,
    tolerance: float,
    report: Callable[[float], None],
) -> None:
    """Step until every gap is within the tolerance. `report` gets the share that is done."""
    starts = features.values(np.array([one.normal for one in machines]))
    for one, hinges, start in zip(machines, losses, starts, strict=True):
        one.begin(hinges, features, start)
    active, farthest = list(machines), 0.0
    for steps_left in range(_MOST_STEPS, -1, -1):
        # Only rows whose pull has changed cost anything here: few but those in the band.
        sums = features.weighted_sums(np.array([one.settle() for one in active]))
        for one, pulled in zip(active, sums, strict=True):
            one.gradient -= pulled
        active = [one for one in active if one.gap > tolerance and not one.is_stuck]
        if not active or not steps_left:
            return
        distance = sum(math.log1p(min(one.gap / tolerance, 1e9)) for one in active)
        farthest = max(farthest, distance)
        report(1 - distance / farthest)
        directions = np.array([one.direction() for one in active])
        changes = features.values(directions)
        for one, direction, change in zip(active, directions, changes, strict=True):
            one.move(direction, change)
            features.gram.team.checkpoint()
