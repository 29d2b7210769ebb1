"""Asking on the canvas itself: which node to add, and what to call things."""

from collections.abc import Callable, Sequence
from functools import partial

from PyQt6.QtCore import QPointF, QRect, QRectF

from kernelflow.diagram.grid import COLUMN, GRID
from kernelflow.diagram.wires import Socket, Wire
from kernelflow_gui.canvas.geometry import TITLE_BOX, as_point
from kernelflow_gui.canvas.overlays import InlineEditor
from kernelflow_gui.canvas.quick_add import QuickAdd
from kernelflow_gui.canvas.viewport import Viewport
from kernelflow_gui.editing.attaching import can_attach, can_insert
from kernelflow_gui.editing.library import library


class Prompts:
    def __init__(self, view: Viewport) -> None:
        self._view, self._scene, self._commands = view, view.canvas, view.commands

    def add_node(self, type_name: str) -> None:
        """Add a node where the selection suggests: into a link, after a node, or in view."""
        wire, middle = self._selected_wire(), self._view.visible_area().center()
        if wire and can_insert(self._scene.diagram, library()[type_name], wire):
            at = self._scene.links[wire].label.pos()
            self._commands.add_node(type_name, as_point(at), into=wire)
        else:
            if not self._scene.nodes:
                middle.setX(self._view.visible_area().left() + COLUMN * 0.6)
            self._commands.add_beside(type_name, self._selected_outputs(), as_point(middle))
        self._view.setFocus()

    def quick_add(self) -> None:
        """Offer the nodes that can follow the selected node, or go into the selected link."""
        wire, outputs, diagram = (
            self._selected_wire(),
            self._selected_outputs(),
            self._scene.diagram,
        )
        if wire:
            at = self._scene.links[wire].label.pos()
            self._offer(at, lambda t: can_insert(diagram, library()[t], wire), self.add_node)
        elif outputs:
            at = self._scene.nodes[outputs[0].node].pos() + QPointF(COLUMN / 2, -GRID)
            self._offer(at, lambda t: can_attach(diagram, library()[t], outputs), self.add_node)
        elif self._view.pointer is not None:
            self.offer_nodes(self._view.pointer)
        else:
            self._offer(self._view.visible_area().center(), lambda _: True, self.add_node)

    def offer_nodes(self, at: QPointF, sockets: Sequence[Socket] = ()) -> None:
        """Offer the nodes that fit these ports, to be added at `at`."""
        self._offer(
            at,
            lambda name: not sockets or can_attach(self._scene.diagram, library()[name], sockets),
            partial(self._commands.add_node, at=as_point(at), attach_to=sockets),
        )

    def rename(self) -> None:
        chosen = self._scene.selection
        if name := chosen.only_node:
            title = self._scene.nodes[name].look.title
            self._edit_line(name, title, partial(self._commands.set_label, name))
        elif chosen.notes:
            index = min(chosen.notes)
            item = self._scene.notes[index]
            self._edit_note(
                item.sceneBoundingRect(),
                item.note.text,
                lambda text: self._commands.change_note(index, text=text),
            )

    def change_id(self) -> None:
        if name := self._scene.selection.only_node:
            self._edit_line(name, name, partial(self._commands.set_id, name))

    def annotate(self) -> None:
        at = (
            self._view.visible_area().center() if self._view.pointer is None else self._view.pointer
        )

        def accept(text: str) -> None:
            if text.strip():
                self._commands.add_note(text, as_point(at))

        self._edit_note(QRectF(at.x(), at.y(), 240, 100), "", accept)

    def commit_pending(self) -> None:
        for editor in self._view.findChildren(InlineEditor):
            editor.end()

    def _offer(
        self, at: QPointF, allowed: Callable[[str], bool], add: Callable[[str], None]
    ) -> None:
        offer = QuickAdd(self._view, self._view.mapFromScene(at), allowed)
        offer.chosen.connect(add)
        self._scene.document.changed.connect(offer.dismiss)

    def _edit_line(self, node_id: str, text: str, accept: Callable[[str], None]) -> None:
        box = QRect(0, 0, 180, self._view.fontMetrics().height() + 20)
        box.moveCenter(
            self._view.mapFromScene(self._scene.nodes[node_id].pos() + TITLE_BOX.center())
        )
        InlineEditor(self._view, box, text, accept, lines=False)

    def _edit_note(self, area: QRectF, text: str, accept: Callable[[str], None]) -> None:
        box = self._view.mapFromScene(area).boundingRect()
        box.setSize(box.size().expandedTo(QRect(0, 0, 200, 80).size()).boundedTo(self._view.size()))
        InlineEditor(self._view, box, text, accept, lines=True)

    def _selected_wire(self) -> Wire | None:
        chosen = self._scene.selection
        return next(iter(chosen.wires), None) if len(chosen) == 1 else None

    def _selected_outputs(self) -> list[Socket]:
        name = self._scene.selection.only_node
        return self._scene.diagram.sockets(name, True) if name else []
