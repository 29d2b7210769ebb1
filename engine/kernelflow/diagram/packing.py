"""The last step of automatic layout: a loop's region takes a block of rows and columns whole."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from kernelflow.diagram.grid import GRID, ROW
from kernelflow.diagram.regions import HEADING, MARGIN, Region


def packed(
    rows: Mapping[str, int], columns: Mapping[str, int], regions: Sequence[Region]
) -> dict[str, int]:
    """The rows again, without empty ones, and with each region's block clear of other nodes."""
    blocks, loose = [], dict(rows)
    for region in reversed(regions):
        if region.members <= loose.keys():
            inside = {name: loose.pop(name) for name in rows if name in region.members}
            inner = [other for other in regions if other.members < region.members]
            blocks.append(packed(inside, columns, inner))
    blocks += [{name: 0} for name in loose]
    placed: dict[str, int] = {}
    first_free: dict[int, int] = defaultdict(int)
    for block in sorted(blocks, key=lambda block: min(rows[name] for name in block)):
        taken = [columns[name] for name in block]
        span = range(min(taken), max(taken) + 1)
        top = max(min(rows[name] for name in block), *(first_free[column] for column in span))
        placed |= {name: top + row for name, row in block.items()}
        first_free.update(dict.fromkeys(span, top + max(block.values()) + 1))
    # A row of nothing but links closes up, since they find a lane between the others.
    level = {row: rank for rank, row in enumerate(sorted(set(placed.values())))}
    return {name: level[row] for name, row in placed.items()}


def row_heights(rows: Mapping[str, int], regions: Sequence[Region]) -> list[int]:
    """Each row's y, with room for the headings and margins of the regions."""
    room: dict[int, int] = defaultdict(int)
    for region in regions:
        if own := [rows[name] for name in region.members if name in rows]:
            room[min(own)] += HEADING
            room[max(own) + 1] += MARGIN
    heights = [-ROW]
    for row in range(max(rows.values()) + 1):
        heights.append(heights[-1] + ROW + -(-room[row] // GRID) * GRID)
    return heights[1:]
