"""The shapes of a workflow's picture, laid out as on the canvas but with no Qt."""

import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kernelflow.diagram.colors import FLOW_COLOR, LOOP_COLOR, category_color, note_color
from kernelflow.diagram.grid import ABOVE, BELOW, HALF_WIDTH, PORT_REACH, port_offset
from kernelflow.diagram.layout import positions_of
from kernelflow.diagram.regions import boxes_of, regions_of
from kernelflow.diagram.routing import Router, curve_handles
from kernelflow.diagram.wires import Diagram, Socket
from kernelflow.ports import TABLE
from kernelflow.running.results import NodeResult
from kernelflow.workflow import Point, Workflow

_MARGIN = 16
# About this many characters of the picture's font fit in a hundred units.
_CHARACTERS_PER_100 = 15


@dataclass(frozen=True)
class Picture:
    # Left, top, width and height.
    box: tuple[float, float, float, float]
    nodes: list[dict[str, object]]
    links: list[dict[str, object]]
    notes: list[dict[str, object]]
    regions: list[dict[str, object]]
    flows: list[dict[str, object]]


def picture_of(workflow: Workflow, results: Mapping[str, NodeResult]) -> Picture:
    diagram, centres = Diagram(workflow), positions_of(workflow)
    router = Router(centres.values())

    def place(socket: Socket) -> Point:
        x, y = centres[socket.node]
        count = len(diagram.ports[socket.node].side(socket.is_output))
        reach = PORT_REACH if socket.is_output else -PORT_REACH
        return x + reach, y + port_offset(diagram.index(socket), count)

    def is_table(socket: Socket) -> bool:
        port = diagram.port(socket)
        return port is None or port.type.accepts(TABLE)

    routes = [
        router.route(
            place(source), place(target), diagram.index(source) + diagram.index(target) > 0
        )
        for source, target in diagram.wires
    ]
    links: list[dict[str, object]] = [
        {"path": _path(route), "table": is_table(wire.source)}
        for route, wire in zip(routes, diagram.wires, strict=True)
    ]
    nodes: list[dict[str, object]] = []
    for node_id, entry in workflow.nodes.items():
        found = diagram.classes[node_id]
        sockets = diagram.sockets(node_id, False) + diagram.sockets(node_id, True)
        nodes.append(
            {
                "id": node_id,
                "centre": centres[node_id],
                "title": _lines(found.info.title if found else entry.type, 2 * HALF_WIDTH)[-2:],
                "label": _lines(entry.label or node_id, 2 * HALF_WIDTH, most=3),
                "color": category_color(found.info.category if found else None),
                "result": results.get(node_id),
                "ports": [(place(socket), is_table(socket)) for socket in sockets],
            }
        )
    notes: list[dict[str, object]] = [
        {
            "note": note,
            "color": note_color(note.color),
            "lines": _lines(note.text, note.size[0] - 20),
        }
        for note in workflow.annotations
    ]
    boxes = boxes_of(regions_of(diagram), centres)
    regions: list[dict[str, object]] = [
        {"box": box, "title": region.title, "color": LOOP_COLOR} for region, box in boxes.items()
    ]
    flow_routes = [router.route_flow(centres[one], centres[other]) for one, other in diagram.flows]
    flows: list[dict[str, object]] = [
        {"path": _path(route), "ends": (route[0], route[-1]), "color": FLOW_COLOR}
        for route in flow_routes
    ]
    corners = [point for route in routes + flow_routes for point in route]
    corners += [corner for box in boxes.values() for corner in (box[:2], box[2:])]
    for x, y in centres.values():
        corners += [(x - HALF_WIDTH, y - ABOVE - 12), (x + HALF_WIDTH, y + BELOW - 12)]
    for note in workflow.annotations:
        corners += [
            note.position,
            (note.position[0] + note.size[0], note.position[1] + note.size[1]),
        ]
    return Picture(_around(corners), nodes, links, notes, regions, flows)


def _lines(text: str, width: float, most: int | None = None) -> list[str]:
    characters = max(int(width * _CHARACTERS_PER_100 / 100), 8)
    return [
        line
        for paragraph in text.splitlines()
        for line in textwrap.wrap(paragraph, characters, max_lines=most, placeholder="…") or [""]
    ]


def _path(route: Sequence[Point]) -> str:
    def pair(point: Point) -> str:
        return f"{point[0]:g},{point[1]:g}"

    curves = (map(pair, (*curve_handles(start, end), end)) for start, end in pairwise(route))
    return f"M{pair(route[0])} " + " ".join(f"C{' '.join(curve)}" for curve in curves)


def _around(points: Sequence[Point]) -> tuple[float, float, float, float]:
    xs, ys = zip(*(points or [(0, 0)]), strict=True)
    left, top = min(xs) - _MARGIN, min(ys) - _MARGIN
    return left, top, max(xs) + _MARGIN - left, max(ys) + _MARGIN - top
