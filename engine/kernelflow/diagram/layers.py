"""The first half of automatic layout: nodes into columns, each ordered for few crossings."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

import networkx as nx

SWEEPS = 4
# A link across more columns gets no place kept free, and is led around the nodes afterwards.
LONGEST_LANE = 12
# A lower port counts as this much of a row further down, so that links leave in their own order.
PORT_WEIGHT = 0.1

# A node's id, or a stand-in that keeps a place free for a link that passes a column.
Cell = Hashable


class Edge(NamedTuple):
    left: Cell
    right: Cell
    output: int
    input: int


class Layers:
    """`columns[i]` lists cells from the top; `gaps[i]` holds the edges from it to the next."""

    def __init__(self, graph: "nx.DiGraph[str]", edges: Iterable[Edge]) -> None:
        rank: dict[Cell, int] = dict(_ranks(graph).items())
        self.columns: list[list[Cell]] = [[] for _ in range(max(rank.values()) + 1)]
        self.gaps: list[list[Edge]] = [[] for _ in self.columns[1:]]
        for node, column in rank.items():
            self.columns[column].append(node)
        for edge in edges:
            if rank[edge.right] - rank[edge.left] <= LONGEST_LANE:
                self._add(edge, rank[edge.left], rank[edge.right])
        self._untangle()

    def places(self) -> dict[Cell, int]:
        return {cell: place for column in self.columns for place, cell in enumerate(column)}

    def crossings(self) -> int:
        place, total = self.places(), 0
        for gap in self.gaps:
            ends = sorted(((place[e.left], e.output), (place[e.right], e.input)) for e in gap)
            above: list[tuple[int, int]] = []
            for _, right in ends:
                at = bisect(above, right)
                total += len(above) - at
                above.insert(at, right)
        return total

    def _add(self, edge: Edge, first: int, last: int) -> None:
        stand_ins = [(edge, column) for column in range(first + 1, last)]
        for cell in stand_ins:
            self.columns[cell[1]].append(cell)
        for column, (left, right) in enumerate(pairwise([edge.left, *stand_ins, edge.right])):
            ports = edge.output * (left == edge.left), edge.input * (right == edge.right)
            self.gaps[first + column].append(Edge(left, right, *ports))

    def _untangle(self) -> None:
        """Sweep right and left, sorting each column by its neighbours, and keep the best order."""
        tried = []
        for _ in range(SWEEPS):
            for index, gap in enumerate(self.gaps):
                self._sort(index + 1, index, [(e.right, e.left, e.output) for e in gap])
            tried.append((self.crossings(), list(self.columns)))
            if not tried[-1][0]:
                break
            for index, gap in reversed(list(enumerate(self.gaps))):
                self._sort(index, index + 1, [(e.left, e.right, e.input) for e in gap])
            tried.append((self.crossings(), list(self.columns)))
        self.columns = min(tried, key=lambda attempt: attempt[0])[1]

    def _sort(self, index: int, fixed: int, pulls: list[tuple[Cell, Cell, int]]) -> None:
        place = {cell: row for row, cell in enumerate(self.columns[fixed])}
        heights = defaultdict(list)
        for cell, neighbour, port in pulls:
            heights[cell].append(place[neighbour] + port * PORT_WEIGHT)
        column = self.columns[index]
        pulled = iter(sorted((c for c in column if c in heights), key=lambda c: fmean(heights[c])))
        self.columns[index] = [next(pulled) if cell in heights else cell for cell in column]


def _ranks(graph: "nx.DiGraph[str]") -> dict[str, int]:
    """Each node's column: right after its inputs, or later if that makes the links shorter."""
    order = list(nx.topological_sort(graph))
    rank = dict.fromkeys(graph, 0)
    for node in order:
        rank[node] = max((rank[before] + 1 for before in graph.predecessors(node)), default=0)
    for node in reversed(order):
        if graph.out_degree(node) > graph.in_degree(node):
            rank[node] = min(rank[after] for after in graph.successors(node)) - 1
    return rank
