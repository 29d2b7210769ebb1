"""What may be dropped on the canvas: a node from the library, data files, workflows, components."""

from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QDropEvent

from kernelflow.components.loading import boundary
from kernelflow.components.nodes import ComponentInput, ComponentOutput
from kernelflow.diagram.grid import GRID
from kernelflow.diagram.wires import Wire
from kernelflow.errors import WorkflowError
from kernelflow.workflow_file import read_workflow
from kernelflow_gui.canvas.geometry import as_point
from kernelflow_gui.canvas.hit_testing import wire_at
from kernelflow_gui.canvas.node_list import NODE_MIME_TYPE
from kernelflow_gui.canvas.viewport import Viewport
from kernelflow_gui.editing.attaching import can_insert
from kernelflow_gui.editing.file_kinds import is_data, is_workflow
from kernelflow_gui.editing.library import library


def dropped_files(event: QDropEvent) -> list[Path]:
    data = event.mimeData()
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()] if data else []


def accept_as_copy(event: QDropEvent) -> None:
    """Were it a move, the file manager would delete the file."""
    event.setDropAction(Qt.DropAction.CopyAction)
    event.accept()


def hover(view: Viewport, event: QDropEvent) -> None:
    if _node_type(event) or dropped_files(event):
        view.canvas.mark(_link_to_enter(view, event))
        accept_as_copy(event)
    else:
        event.ignore()


def drop(view: Viewport, event: QDropEvent) -> list[Path]:
    """Returns the files that make no node, and are for the window to open."""
    at = as_point(view.mapToScene(event.position().toPoint()))
    view.canvas.mark(None)
    view.keeps_fit = False
    view.setFocus()
    accept_as_copy(event)
    if type_name := _node_type(event):
        view.commands.add_node(type_name, at, into=_link_to_enter(view, event))
    others = []
    for file in dropped_files(event):
        if is_workflow(file) and _is_component_file(file):
            view.commands.add_component(file, at)
        elif is_data(file):
            view.commands.add_reader(file, at)
        else:
            others.append(file)
    return others


def _is_component_file(file: Path) -> bool:
    """A workflow with ports is meant to be a node. Any other is opened."""
    try:
        inner = read_workflow(file)
    except WorkflowError:
        return False
    return bool(boundary(inner, ComponentInput) or boundary(inner, ComponentOutput))


def _node_type(event: QDropEvent) -> str | None:
    data = event.mimeData()
    name = data.data(NODE_MIME_TYPE).data().decode() if data else ""
    return name if name in library() else None


def _link_to_enter(view: Viewport, event: QDropEvent) -> Wire | None:
    name = _node_type(event)
    wire = wire_at(view.canvas, view.mapToScene(event.position().toPoint()), GRID)
    return (
        wire if name and wire and can_insert(view.canvas.diagram, library()[name], wire) else None
    )
