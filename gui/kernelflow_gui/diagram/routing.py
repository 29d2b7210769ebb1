"""Leading a link around the nodes that stand between its ends."""

from bisect import bisect_left
from collections.abc import Iterable

from kernelflow.workflow import Point
from kernelflow_gui.diagram.grid import ABOVE, BELOW, COLUMN, HALF_WIDTH, PORT_REACH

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
