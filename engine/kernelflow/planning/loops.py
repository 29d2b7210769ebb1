"""Pairing each loop's end with its start, and finding the nodes between them."""

from dataclasses import dataclass

import networkx as nx

from kernelflow.errors import Problem, listing
from kernelflow.node.loops import LoopEnd, LoopStart
from kernelflow.planning.flattening import FlatWorkflow
from kernelflow.registry import node_class


@dataclass(frozen=True)
class Loop:
    start: str
    end: str
    # The start, the end, and every node that is both after the one and before the other.
    members: frozenset[str]


def find_loops(
    flat: FlatWorkflow, graph: "nx.DiGraph[str]"
) -> tuple[dict[str, Loop], list[Problem]]:
    """The loops by their ends, inner ones first, and what is wrong with the rest.

    Adds edges to `graph`, so that whatever branches off a loop runs after the loop's end.
    """
    starts = {name for name, found in flat.classes.items() if issubclass(found, LoopStart)}
    loops: dict[str, Loop] = {}
    problems: list[Problem] = []
    excused: set[str] = set()
    for end in list(nx.topological_sort(graph)):
        end_class = flat.classes.get(end)
        if end_class is None or not issubclass(end_class, LoopEnd):
            continue
        before = nx.ancestors(graph, end)
        closed = {loops[inner].start for inner in before if inner in loops}
        unclosed = (starts & before) - closed
        innermost = sorted(s for s in unclosed if not unclosed & nx.descendants(graph, s))
        if reason := _unpairable(flat, end_class, innermost, loops):
            excused |= unclosed
            # A link that is missing or leads to an unknown node has been reported already.
            if before and before <= flat.classes.keys():
                problems.append(flat.problem(reason, end))
            continue
        members = frozenset({innermost[0], end} | (nx.descendants(graph, innermost[0]) & before))
        loops[end] = Loop(innermost[0], end, members)
        branches = {after for member in members for after in graph.successors(member)} - members
        graph.add_edges_from((end, branch) for branch in branches)
    for start in sorted(starts - excused - {loop.start for loop in loops.values()}):
        problems.append(flat.problem(_unended(flat, start), start))
    return loops, problems


def _unpairable(
    flat: FlatWorkflow, end_class: type[LoopEnd], innermost: list[str], loops: dict[str, Loop]
) -> str | None:
    wanted = node_class(end_class.start_type)
    if not innermost:
        return (
            f"This node ends a loop, but none begins before it. Add a node '{wanted.info.title}'."
        )
    if len(innermost) > 1:
        return (
            f"The loops that begin at {listing(innermost)} overlap here. Nest them: feed the "
            "inner loop's start from the outer one's."
        )
    if flat.classes[innermost[0]] is not wanted:
        return f"'{innermost[0]}' begins another kind of loop. {_unended(flat, innermost[0])}"
    if other := next((loop for loop in loops.values() if loop.start == innermost[0]), None):
        return (
            f"The loop that begins at '{other.start}' ends at '{other.end}' already. Give this "
            f"branch its own {wanted.info.title}, with the same settings."
        )
    return None


def _unended(flat: FlatWorkflow, start: str) -> str:
    start_class = flat.classes[start]
    assert issubclass(start_class, LoopStart)
    title = node_class(start_class.end_type).info.title
    return f"The loop has no end. Lead its last node into a node '{title}'."
