"""Automatic layout: left to right, with chains of nodes on straight rows."""

from bisect import bisect
from collections import defaultdict
from itertools import pairwise
from statistics import median_low

import networkx as nx

from kernelflow.diagram.grid import ABOVE, COLUMN, GRID, ROW, Spots, snapped
from kernelflow.diagram.layers import Cell, Edge, Layers
from kernelflow.diagram.packing import packed, row_heights
from kernelflow.diagram.regions import regions_of
from kernelflow.diagram.wires import Diagram
from kernelflow.workflow.definition import Point, Workflow


def positions_of(workflow: Workflow) -> dict[str, Point]:
    """Where each node is drawn: where the file says, or else where it fits."""
    placed = {name: entry.position for name, entry in workflow.nodes.items() if entry.position}
    if len(placed) == len(workflow.nodes):
        return placed
    arranged = arrange(workflow)
    if not placed:
        return arranged
    left = min(x for x, _ in placed.values())
    bottom = max(y for _, y in placed.values())
    spots = Spots(placed.values())
    # For each wanted place, how far down the search for a free one has got.
    reached: dict[Point, Point] = {}
    for name in sorted(arranged.keys() - placed.keys(), key=arranged.__getitem__):
        links = workflow.nodes[name].inputs.values()
        sources = [placed[link.node] for link in links if link.node in placed]
        x, y = max(sources, default=(left - COLUMN, bottom + ROW))
        wanted = x + COLUMN, y
        placed[name] = reached[wanted] = spots.free(reached.get(wanted, wanted))
        spots.take(placed[name])
    return placed


def arrange(workflow: Workflow) -> dict[str, Point]:
    """A fresh place for every node. Unconnected parts go one below the other, under any notes."""
    diagram = Diagram(workflow)
    regions = regions_of(diagram)
    bottoms = [note.position[1] + note.size[1] + ABOVE + GRID for note in workflow.annotations]
    top = snapped((0, max(bottoms, default=0)))[1]
    positions: dict[str, Point] = {}
    for part, edges in _parts(diagram):
        layers = Layers(part, edges)
        rows = _rows(layers)
        columns = {
            cell: column
            for column, cells in enumerate(layers.columns)
            for cell in cells
            if isinstance(cell, str)
        }
        level = packed({name: rows[name] for name in columns}, columns, regions)
        heights = row_heights(level, regions)
        positions |= {
            name: (columns[name] * COLUMN, top + heights[level[name]]) for name in columns
        }
        top = max(positions[name][1] for name in part) + ROW + (GRID if regions else 0)
    return positions


def _parts(diagram: Diagram) -> "list[tuple[nx.DiGraph[str], list[Edge]]]":
    """Built in the file's order, which a set would lose, so that the layout is always the same."""
    graph = diagram.graph()
    parts: list[tuple[nx.DiGraph[str], list[Edge]]] = []
    part_of: dict[str, tuple[nx.DiGraph[str], list[Edge]]] = {}
    for names in nx.weakly_connected_components(graph):
        parts.append((nx.DiGraph(), []))
        part_of |= dict.fromkeys(names, parts[-1])
    for name, feeders in graph.pred.items():
        part_of[name][0].add_node(name)
        part_of[name][0].add_edges_from((feeder, name) for feeder in feeders)
    for edge in _edges(diagram):
        if graph.has_edge(str(edge.left), str(edge.right)):
            part_of[str(edge.left)][1].append(edge)
    return parts


def _edges(diagram: Diagram) -> list[Edge]:
    wires = [
        Edge(source.node, target.node, diagram.index(source), diagram.index(target))
        for source, target in diagram.wires
    ]
    # A flow variable joins the tops of its nodes, above their first ports.
    return wires + [Edge(source, target, -1, -1) for source, target in diagram.flows]


def _rows(layers: Layers) -> dict[Cell, int]:
    """Stack the chains as tightly as their order allows, then let each sink to its neighbours."""
    chain = _chains(layers)
    above: nx.DiGraph[Cell] = nx.DiGraph()
    above.add_nodes_from(chain.values())
    for column in layers.columns:
        above.add_edges_from(pairwise(chain[cell] for cell in column))
    order = list(nx.topological_sort(above))
    row: dict[Cell, int] = {}
    for head in order:
        row[head] = max((row[other] + 1 for other in above.predecessors(head)), default=0)
    neighbours = defaultdict(list)
    for edge in (edge for gap in layers.gaps for edge in gap):
        if (left := chain[edge.left]) != (right := chain[edge.right]):
            neighbours[left].append(right)
            neighbours[right].append(left)
    for head in reversed(order):
        wanted = median_low([row[other] for other in neighbours[head]] or [0])
        lowest = min((row[other] - 1 for other in above.successors(head)), default=wanted)
        row[head] = max(row[head], min(wanted, lowest))
    return {cell: row[head] for cell, head in chain.items()}


def _chains(layers: Layers) -> dict[Cell, Cell]:
    """For each cell, the first of the chain that shares its row. Chains never cross."""
    place = layers.places()
    ahead: dict[Cell, int] = defaultdict(int)
    for edge in (edge for gap in reversed(layers.gaps) for edge in gap):
        ahead[edge.left] = max(ahead[edge.left], ahead[edge.right] + isinstance(edge.right, str))

    def priority(edge: Edge) -> tuple[int, ...]:
        stand_ins = sum(not isinstance(cell, str) for cell in edge[:2])
        return stand_ins != 2, -ahead[edge.right], stand_ins, edge.output + edge.input

    chain = {cell: cell for cell in place}
    for gap in layers.gaps:
        straight: list[tuple[int, int]] = []
        for edge in sorted(gap, key=priority):
            left, right = place[edge.left], place[edge.right]
            at = bisect(straight, (left, right))
            beside = straight[max(at - 1, 0) : at + 1]
            if all((left - other) * (right - its) > 0 for other, its in beside):
                straight.insert(at, (left, right))
                chain[edge.right] = chain[edge.left]
    return chain
