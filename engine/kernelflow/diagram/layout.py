"""Automatic layout: left to right, with chains of nodes on straight rows."""

from collections import defaultdict
from itertools import pairwise
from statistics import median_low

import networkx as nx

from kernelflow.diagram.grid import ABOVE, COLUMN, GRID, ROW, free_spot, snapped
from kernelflow.diagram.layers import Cell, Edge, Layers
from kernelflow.diagram.packing import packed, row_heights
from kernelflow.diagram.regions import regions_of
from kernelflow.diagram.wires import Diagram
from kernelflow.workflow import Point, Workflow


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
    for name in sorted(arranged.keys() - placed.keys(), key=arranged.__getitem__):
        links = workflow.nodes[name].inputs.values()
        sources = [placed[link.node] for link in links if link.node in placed]
        x, y = max(sources, default=(left - COLUMN, bottom + ROW))
        placed[name] = free_spot((x + COLUMN, y), placed.values())
    return placed


def arrange(workflow: Workflow) -> dict[str, Point]:
    """A fresh place for every node. Unconnected parts go one below the other, under any notes."""
    diagram = Diagram(workflow)
    graph, regions = diagram.graph(), regions_of(diagram)
    edges = [edge for edge in _edges(diagram) if graph.has_edge(str(edge.left), str(edge.right))]
    bottoms = [note.position[1] + note.size[1] + ABOVE + GRID for note in workflow.annotations]
    top = snapped((0, max(bottoms, default=0)))[1]
    parts = list(nx.weakly_connected_components(graph))
    part_of = {name: index for index, part in enumerate(parts) for name in part}
    # Built in the file's order, which a set would lose, so that the layout is always the same.
    graphs: list[nx.DiGraph[str]] = [nx.DiGraph() for _ in parts]
    edges_of = defaultdict(list)
    for name, feeders in graph.pred.items():
        graphs[part_of[name]].add_node(name)
        graphs[part_of[name]].add_edges_from((feeder, name) for feeder in feeders)
    for edge in edges:
        edges_of[part_of[str(edge.left)]].append(edge)

    positions: dict[str, Point] = {}
    for index, part in enumerate(graphs):
        layers = Layers(part, edges_of[index])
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
            if all((left - other) * (right - its) > 0 for other, its in straight):
                straight.append((left, right))
                chain[edge.right] = chain[edge.left]
    return chain
