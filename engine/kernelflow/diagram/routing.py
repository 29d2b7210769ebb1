"""Leading a link around the nodes that stand between its ends."""

from bisect import bisect_left
from collections.abc import Iterable

from kernelflow.diagram.grid import ABOVE, BELOW, COLUMN, HALF_WIDTH, PORT_REACH, TILE
from kernelflow.workflow import Point

# The room that a link takes to change its height.
BEND = COLUMN - 2 * PORT_REACH
CLEARANCE = 8


class Router:
    def __init__(self, centres: Iterable[Point]) -> None:
        self._centres = sorted(centres)

    def route(self, start: Point, end: Point, lower_port: bool = False) -> list[Point]:
        """The points to pass, each of them level. A link at a lower port rather passes below."""
        left, right = start[0] + BEND, end[0] - BEND
        first = bisect_left(self._centres, (left - PORT_REACH,))
        last = bisect_left(self._centres, (right + PORT_REACH,))
        top, bottom = sorted((start[1], end[1]))
        heights = {y for _, y in self._centres[first:last]}
        if left >= right or not any(top - BELOW < y < bottom + ABOVE for y in heights):
            return [start, end]

        def detour(lane: float) -> float:
            shunned_side = lane < top if lower_port else lane > bottom
            return max(top - lane, lane - bottom, 0) + shunned_side * HALF_WIDTH

        lanes = [end[1], start[1]]
        lanes += [y + side for y in heights for side in (BELOW + CLEARANCE, -ABOVE - CLEARANCE)]
        lane = next(
            lane
            for lane in sorted(lanes, key=detour)
            if not any(y - ABOVE < lane < y + BELOW for y in heights)
        )
        return [start, (left, lane), (right, lane), end]

    def route_flow(self, source: Point, target: Point) -> list[Point]:
        """A flow variable leads between the top corners of the nodes with these centres."""
        lift = TILE / 2 - 3
        return self.route(
            (source[0] + PORT_REACH, source[1] - lift), (target[0] - PORT_REACH, target[1] - lift)
        )


def curve_handles(start: Point, end: Point) -> tuple[Point, Point]:
    """The control points of a curve that leaves and arrives level, heading right."""
    (x0, y0), (x1, y1) = start, end
    reach = max((x1 - x0) / 2, min(abs(y1 - y0) / 2, 40), min((x0 - x1) / 2 + 40, 160))
    reach = (x1 - x0) / 2 if y0 == y1 and x1 > x0 else reach
    return (x0 + reach, y0), (x1 - reach, y1)
