"""Loops as shaded regions: which nodes are in each, and the box around them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import networkx as nx

from kernelflow.diagram.grid import ABOVE, BELOW, COLUMN
from kernelflow.diagram.wires import Diagram
from kernelflow.node.loops import LoopStart
from kernelflow.planning.flattening import TOP, FlatWorkflow
from kernelflow.planning.loops import find_loops
from kernelflow.workflow.definition import Point

# The room above a region's nodes for its heading, and between its edge and that of one inside.
HEADING = 36
MARGIN = 16


class Region(NamedTuple):
    start: str
    # None while the loop has no end. It then reaches as far as the nodes after its start.
    end: str | None
    members: frozenset[str]
    title: str


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    @classmethod
    def around(cls, boxes: Iterable["Box"]) -> "Box":
        lefts, tops, rights, bottoms = zip(*boxes, strict=True)
        return cls(min(lefts), min(tops), max(rights), max(bottoms))


def regions_of(diagram: Diagram) -> list[Region]:
    """Inner ones first."""
    classes = {name: found for name, found in diagram.classes.items() if found}
    starts = {name: found for name, found in classes.items() if issubclass(found, LoopStart)}
    if not starts:
        return []
    flat = FlatWorkflow({TOP: diagram.workflow}, dict(diagram.workflow.nodes), classes)
    graph = diagram.graph()
    loops = {loop.start: loop for loop in find_loops(flat, graph.copy())[0].values()}
    regions = []
    for name, start in starts.items():
        title = start.loop_title
        if loop := loops.get(name):
            regions.append(Region(name, loop.end, loop.members, title))
        else:
            regions.append(
                Region(name, None, frozenset({name, *nx.descendants(graph, name)}), title)
            )
    return sorted(regions, key=lambda region: len(region.members))


def boxes_of(regions: Sequence[Region], centres: Mapping[str, Point]) -> dict[Region, Box]:
    boxes: dict[Region, Box] = {}
    for region in regions:
        parts = [
            Box(x - COLUMN / 2, y - ABOVE, x + COLUMN / 2, y + BELOW)
            for x, y in (centres[name] for name in region.members)
        ]
        parts += [
            Box(box.left - MARGIN, box.top, box.right + MARGIN, box.bottom + MARGIN)
            for inner, box in boxes.items()
            if inner.members < region.members
        ]
        whole = Box.around(parts)
        boxes[region] = whole._replace(top=whole.top - HEADING)
    return boxes
