"""Minimise ½‖w‖² + loss(w·φ(x) + b), for machines that share their passes over the rows.

A step is Newton's, with conjugate gradients to make up for a rough Hessian. The bias is kept at its
best throughout. Once the steps are short, they look only at the rows near the band; but a machine
has converged only when every row agrees.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from kernelflow_ml.arrays import Floats, Indices, Selection
from kernelflow_ml.landmarks.features import Features
from kernelflow_ml.landmarks.hessian import Hessian
from kernelflow_ml.landmarks.loss import Hinges

_ALL = slice(None)
_MOST_STEPS = 1000  # In one stage.
_STEPS_NEAR_THE_BAND = 8
_MANY_ROWS = 5000  # Fewer cost too little to leave any out.
_LONGEST_STEP = 4  # In Newton steps.


class Descent:
    """One machine on its way to the optimum. Its `normal` is w."""

    def __init__(self, size: int) -> None:
        self.normal, self.bias, self.steps = np.zeros(size), 0.0, 0

    def begin(self, hinges: Hinges, features: Features) -> None:
        """Go on with another loss, on other rows. Their `values` are yet to be set."""
        self._hinges, self._hessian = hinges, Hessian(features)
        self.values, self.pulls = np.zeros((2, len(features.rows)))
        self.gradient = self.normal.copy()  # w − Σ pull · φ(x)
        self.is_stuck, self._stride = False, math.inf
        self._step_limit = self.steps + _MOST_STEPS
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

    def direction(self, share: float) -> Floats:
        """The farthest that w may move next, in a step that looks at this share of the rows."""
        self._curvatures = self._hinges.curvatures(self.values)
        is_new = self._hessian.renew(self._curvatures, share)
        direction = newton = -self._hessian.solve(self.gradient)
        if self._last and not is_new:  # Polak and Ribière's rule.
            last_gradient, last_newton, last_direction = self._last
            momentum = (self.gradient - last_gradient) @ newton / (last_gradient @ last_newton)
            direction = newton + max(float(momentum), 0) * last_direction
            if direction @ self.gradient >= 0:
                direction = newton
        self._last = self.gradient.copy(), newton, direction
        return _LONGEST_STEP * direction

    def move(self, direction: Floats, rows: Selection, change: Floats) -> None:
        """Go to the best point along the direction, which changes these rows' w·φ(x) by `change`.

        The other rows are taken to keep their pulls, and their values fall behind.
        """
        # The best bias follows, so that the rows in the band stay where they are on average.
        weights = self._curvatures[rows]
        shift = -float(np.average(change, weights=weights if weights.any() else None))
        net = np.zeros(len(self.values))
        net[rows] = change + shift
        slope = float(self.gradient @ direction + self.pulls @ net)  # Of all but these rows' loss.
        step = self._hinges.best_step(self.values, net, slope, float(direction @ direction))
        self.normal += step * direction
        self.gradient += step * direction
        self.bias += step * shift
        self.values += step * net
        self.steps += 1
        self.is_stuck = step == 0 or self.steps >= self._step_limit
        self._stride = step * math.sqrt(net @ net / len(change))

    def restless_rows(self) -> Indices:
        """Those whose pull may yet change, to judge by the last step."""
        return self._hinges.rows_near_band(self.values, 2 * self._stride)


def descend(
    machines: Sequence[Descent],
    losses: Sequence[Hinges],
    features: Features,
    tolerance: float,
    report: Callable[[float], None],
) -> None:
    """Step until every gap is within the tolerance. `report` gets the share that is done."""
    farthest = 0.0

    def unfinished(some: Sequence[Descent]) -> list[Descent]:
        # Only rows whose pull has changed cost anything here: few but those in the band.
        sums = features.weighted_sums(np.array([one.settle() for one in some]))
        for one, pulled in zip(some, sums, strict=True):
            one.gradient -= pulled
        return [one for one in some if one.gap > tolerance and not one.is_stuck]

    def step(some: Sequence[Descent], rows: Selection = _ALL) -> list[Descent]:
        nonlocal farthest
        distance = sum(math.log1p(min(one.gap / tolerance, 1e9)) for one in some)
        farthest = max(farthest, distance)
        report(0.9 - 0.6 * distance / farthest)  # The first and the last pass take the rest.
        _move(some, features, rows)
        return unfinished(some)

    for one, hinges in zip(machines, losses, strict=True):
        one.begin(hinges, features)
    _compute_values(machines, features)
    report(0.2)
    active = unfinished(machines)
    may_cut = True  # Only once, and briefly: at a large C the shortcut may lead astray.
    while active:
        if may_cut and (near := _shortcut(active, tolerance)) is not None:
            hasty, may_cut = active, False
            for _ in range(_STEPS_NEAR_THE_BAND):
                if not (hasty := step(hasty, near)):
                    break
                near = _near_band(hasty, near)
            _compute_values(active, features)
            active = unfinished(active)
        else:
            active = step(active)


def _compute_values(machines: Sequence[Descent], features: Features) -> None:
    unbiased = features.values(np.array([one.normal for one in machines]))
    for one, own in zip(machines, unbiased, strict=True):
        one.values, one.is_stuck = own + one.bias, False


def _move(machines: Sequence[Descent], features: Features, rows: Selection) -> None:
    some = features.subset(rows)
    directions = np.array([one.direction(len(some.rows) / len(features.rows)) for one in machines])
    for one, direction, change in zip(machines, directions, some.values(directions), strict=True):
        one.move(direction, rows, change)
        features.gram.team.checkpoint()


def _shortcut(machines: Sequence[Descent], tolerance: float) -> Indices | None:
    """The rows near the band, if the next steps may do with those and gain much by it."""
    count, gap = len(machines[0].values), max(one.gap for one in machines)
    if count < _MANY_ROWS or not 30 * tolerance < gap < 30:
        return None
    near = _near_band(machines, np.arange(count))
    return near if len(near) < count / 3 else None


def _near_band(machines: Sequence[Descent], among: Indices) -> Indices:
    is_near = np.zeros(len(machines[0].values), bool)
    for one in machines:
        is_near[one.restless_rows()] = True
    near = among[is_near[among]]
    return near if len(near) else among
