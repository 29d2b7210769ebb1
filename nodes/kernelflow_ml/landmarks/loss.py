"""What a machine pays for its errors: hinges whose corners are rounded.

The exact machines pay C max(0, v) for a violation v of the margin or of the tube. Here the corner
is a parabola from v = −width to v = width, so that Newton's method applies. Outside of that *band*
the loss is the exact one.
"""

from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.smo.line_search import crossing


@dataclass(frozen=True, eq=False)
class Hinges:
    """Each pulls f(row) towards its target: up if its limit is +C, and down if that is −C.

    A row has one hinge in classification and two in regression. Methods take f for every row.
    """

    rows: Indices
    targets: Floats
    limits: Floats
    width: float

    def coarsened(self, row_count: int, rows: Indices, factors: Floats, wider: float) -> "Hinges":
        """With wider bands, on some rows that are numbered anew and stand for `factors` each."""
        places = np.full(row_count, -1)
        places[rows] = np.arange(len(rows))
        kept = np.flatnonzero(places[self.rows] >= 0)
        places = places[self.rows[kept]]
        limits = self.limits[kept] * factors[places]
        return Hinges(places, self.targets[kept], limits, self.width * wider)

    def loss(self, f: Floats) -> float:
        """The sum over all hinges."""
        depths = self._depths(f)
        shares = depths.clip(0, 1)
        return float(2 * self.width * np.abs(self.limits) @ (shares * (depths - shares / 2)))

    def pulls(self, f: Floats) -> Floats:
        """How fast the loss falls as each row's f rises. It is the exact machine's α y."""
        return self._by_row(self.limits * self._depths(f).clip(0, 1), len(f))

    def curvatures(self, f: Floats) -> Floats:
        """The loss's second derivative by each row's f."""
        in_band = np.abs(self._depths(f) - 0.5) < 0.5
        return self._by_row(np.abs(self.limits) * in_band, len(f)) / (2 * self.width)

    def rows_near_band(self, f: Floats, distance: float) -> Indices:
        """The rows whose pull could change if their f moved that far."""
        return self.rows[np.abs(self.targets - f[self.rows]) < self.width + distance]

    def best_step(self, f: Floats, change: Floats, slope: float = 0.0, bend: float = 0.0) -> float:
        """The t in 0..1 with the least loss(f + t change) + slope t + bend t² / 2."""
        change, depths = change[self.rows], self._depths(f)
        drift = np.sign(self.limits) * change / (2 * self.width)
        bounds = np.broadcast_to(0.0, len(drift)), np.broadcast_to(1.0, len(drift))
        if slope >= (self.limits * change) @ depths.clip(0, 1):
            return 0.0
        return crossing(slope, bend, self.limits * change, depths, drift, bounds)

    def best_shift(self, f: Floats) -> float:
        """What to add to f for the least loss. Of a whole interval, its middle."""
        depths, is_up = self._depths(f), self.limits > 0
        is_full = depths > 0.5
        if abs(self.limits @ is_full) <= 1e-12 * (np.abs(self.limits) @ is_full):
            # The full hinges cancel, and go on doing so until some hinge enters its band.
            room = 2 * self.width * (np.abs(depths - 0.5) - 0.5)
            rise, fall = (room[is_full == side].min(initial=np.inf) for side in (is_up, ~is_up))
            if 0 <= rise + fall < np.inf:
                return float(rise - fall) / 2
        sign = float(np.sign(self.limits @ depths.clip(0, 1)))
        reach = sign * self.width / 8
        while sign * self.limits @ self._depths(f + reach).clip(0, 1) > 0:
            reach *= 8
        return reach * self.best_step(f, np.full(len(f), reach))

    def _depths(self, f: Floats) -> Floats:
        """How far each hinge is through its band: 0 where the loss begins, 1 at its full slope."""
        return 0.5 + np.sign(self.limits) * (self.targets - f[self.rows]) / (2 * self.width)

    def _by_row(self, values: Floats, row_count: int) -> Floats:
        return np.bincount(self.rows, values, row_count).astype(float, copy=False)
