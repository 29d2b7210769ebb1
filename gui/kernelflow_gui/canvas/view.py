"""The canvas widget: it turns mouse, keys and drops into gestures and commands."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, pyqtSignal
from PyQt6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QFocusEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
)
from PyQt6.QtWidgets import QApplication, QToolTip

from kernelflow_gui.canvas import dropping, gestures, picking
from kernelflow_gui.canvas.commands import Commands
from kernelflow_gui.canvas.geometry import TITLE_BOX, as_point
from kernelflow_gui.canvas.gestures import Gesture
from kernelflow_gui.canvas.overlays import Hint, InlineEditor
from kernelflow_gui.canvas.quick_add import QuickAdd
from kernelflow_gui.canvas.scene import Scene
from kernelflow_gui.canvas.viewport import Viewport
from kernelflow_gui.diagram.grid import COLUMN, GRID
from kernelflow_gui.diagram.wires import Socket, Wire
from kernelflow_gui.editing.search import library
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.editing.wiring import can_attach, can_insert

ADDING = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-GRID, 0),
    Qt.Key.Key_Right: (GRID, 0),
    Qt.Key.Key_Up: (0, -GRID),
    Qt.Key.Key_Down: (0, GRID),
}


class CanvasView(Viewport):
    # Sent before a press changes the selection.
    pressed = pyqtSignal(arguments=[])
    configure_requested = pyqtSignal(arguments=[])
    port_clicked = pyqtSignal(str, arguments=["port"])
    menu_requested = pyqtSignal(QPoint, arguments=["at"])
    open_requested = pyqtSignal(Path, arguments=["path"])

    def __init__(self, scene: Scene) -> None:
        super().__init__(scene)
        self.commands = Commands(scene)
        self.hint = Hint(self)
        # Where the mouse is on the scene, while it is over the canvas.
        self.pointer: QPointF | None = None
        self._press: tuple[QPoint, Callable[[], Gesture]] | None = None
        self._gesture: Gesture | None = None
        self._hovered: Socket | None = None
        self._space_held = False
        self.setAccessibleName("Workflow canvas")
        self.setAcceptDrops(True)
        self.setMouseTracking(True)
        self.commands.added.connect(self._reveal_selection)
        scene.document.changed.connect(self._on_edit)

    @property
    def is_pressed(self) -> bool:
        return self._press is not None

    # Adding and naming

    def add_node(self, type_name: str) -> None:
        """Add a node where the selection suggests: into a link, after a node, or in view."""
        wire, middle = self._selected_wire(), self.visible_area().center()
        if wire and can_insert(self.canvas.diagram, library()[type_name], wire):
            at = self.canvas.links[wire].label.pos()
            self.commands.add_node(type_name, as_point(at), into=wire)
        else:
            if not self.canvas.nodes:
                middle.setX(self.visible_area().left() + COLUMN * 0.6)
            self.commands.add_beside(type_name, self._selected_outputs(), as_point(middle))
        self.setFocus()

    def quick_add(self) -> None:
        """Offer the nodes that can follow the selected node, or go into the selected link."""
        wire, outputs, diagram = (
            self._selected_wire(),
            self._selected_outputs(),
            self.canvas.diagram,
        )
        if wire:
            at = self.canvas.links[wire].label.pos()
            self._offer(at, lambda t: can_insert(diagram, library()[t], wire), self.add_node)
        elif outputs:
            at = self.canvas.nodes[outputs[0].node].pos() + QPointF(COLUMN / 2, -GRID)
            self._offer(at, lambda t: can_attach(diagram, library()[t], outputs), self.add_node)
        elif self.pointer is not None:
            self.offer_nodes(self.pointer)
        else:
            self._offer(self.visible_area().center(), lambda _: True, self.add_node)

    def offer_nodes(self, at: QPointF, sockets: Sequence[Socket] = ()) -> None:
        """Offer the nodes that fit these ports, to be added at `at`."""
        self._offer(
            at,
            lambda name: not sockets or can_attach(self.canvas.diagram, library()[name], sockets),
            partial(self.commands.add_node, at=as_point(at), attach_to=sockets),
        )

    def rename(self) -> None:
        chosen = self.canvas.selection
        if name := chosen.only_node:
            title = self.canvas.nodes[name].look.title
            self._edit_line(name, title, partial(self.commands.set_label, name))
        elif chosen.notes:
            index = min(chosen.notes)
            item = self.canvas.notes[index]
            self._edit_note(
                item.sceneBoundingRect(),
                item.note.text,
                lambda text: self.commands.change_note(index, text=text),
            )

    def change_id(self) -> None:
        if name := self.canvas.selection.only_node:
            self._edit_line(name, name, partial(self.commands.set_id, name))

    def annotate(self) -> None:
        at = self.visible_area().center() if self.pointer is None else self.pointer

        def accept(text: str) -> None:
            if text.strip():
                self.commands.add_note(text, as_point(at))

        self._edit_note(QRectF(at.x(), at.y(), 240, 100), "", accept)

    def commit_pending(self) -> None:
        for editor in self.findChildren(InlineEditor):
            editor.end()

    def _offer(
        self, at: QPointF, allowed: Callable[[str], bool], add: Callable[[str], None]
    ) -> None:
        offer = QuickAdd(self, self.mapFromScene(at), allowed)
        offer.chosen.connect(add)
        self.canvas.document.changed.connect(offer.dismiss)

    def _edit_line(self, node_id: str, text: str, accept: Callable[[str], None]) -> None:
        box = QRect(0, 0, 180, self.fontMetrics().height() + 20)
        box.moveCenter(self.mapFromScene(self.canvas.nodes[node_id].pos() + TITLE_BOX.center()))
        InlineEditor(self, box, text, accept, lines=False)

    def _edit_note(self, area: QRectF, text: str, accept: Callable[[str], None]) -> None:
        box = self.mapFromScene(area).boundingRect()
        box.setSize(box.size().expandedTo(QRect(0, 0, 200, 80).size()).boundedTo(self.size()))
        InlineEditor(self, box, text, accept, lines=True)

    def _selected_wire(self) -> Wire | None:
        chosen = self.canvas.selection
        return next(iter(chosen.wires), None) if len(chosen) == 1 else None

    def _selected_outputs(self) -> list[Socket]:
        name = self.canvas.selection.only_node
        return self.canvas.diagram.sockets(name, True) if name else []

    def _reveal_selection(self) -> None:
        self.reveal(self.canvas.bounds(self.canvas.selection))

    def _on_edit(self) -> None:
        self._abort()
        self.canvas.update()  # The hint on an empty canvas comes and goes.

    # Mouse

    def mousePressEvent(self, event: QMouseEvent | None) -> None:
        assert event
        self._abort()
        self.pressed.emit()
        point = self.mapToScene(event.pos())
        if event.button() == Qt.MouseButton.MiddleButton or self._space_held:
            self._press = (event.pos(), partial(gestures.Pan, self, point))
        elif event.button() == Qt.MouseButton.LeftButton:
            self._press = (event.pos(), self._grab(point, bool(event.modifiers() & ADDING)))

    def _grab(self, point: QPointF, adding: bool) -> Callable[[], Gesture]:
        """Select what was pressed, and say which gesture a drag from here would be."""
        scene = self.canvas
        if socket := picking.socket_at(scene, point):
            return partial(gestures.DrawLink, self, point, socket)
        for index in scene.selection.notes:
            if scene.notes[index].grip().contains(point):
                return partial(gestures.ResizeNote, self, point, index)
        thing = picking.thing_at(scene, point)
        if adding:
            scene.select(scene.selection ^ thing)
        elif not thing or not scene.selection.includes(thing):
            scene.select(thing)
        movable = (thing.nodes or thing.notes) and scene.selection.includes(thing)
        return partial(gestures.Move if movable else gestures.RubberBand, self, point)

    def mouseMoveEvent(self, event: QMouseEvent | None) -> None:
        assert event
        self.pointer = point = self.mapToScene(event.pos())
        if self._press and not self._gesture:
            origin, begin = self._press
            if (event.pos() - origin).manhattanLength() >= QApplication.startDragDistance() / 2:
                self.keeps_fit = False
                self._hover(None)
                self._gesture = begin()
        if self._gesture:
            self._gesture.drag(point)
        elif not self._press:
            self._hover(picking.socket_at(self.canvas, point))

    def mouseReleaseEvent(self, event: QMouseEvent | None) -> None:
        assert event
        point, pressed, gesture = self.mapToScene(event.pos()), self._press, self._gesture
        self._press = self._gesture = None
        if gesture:
            gesture.drag(point)
            gesture.clear()
            gesture.finish(point)
        elif pressed and event.button() == Qt.MouseButton.LeftButton and not self._space_held:
            self._click(point, bool(event.modifiers() & ADDING))

    def _click(self, point: QPointF, adding: bool) -> None:
        if socket := picking.socket_at(self.canvas, point):
            self.canvas.select(Selection.of(socket.node))
            if socket.is_output:
                self.port_clicked.emit(socket.port)
        elif not adding:
            self.canvas.select(picking.thing_at(self.canvas, point))

    def mouseDoubleClickEvent(self, event: QMouseEvent | None) -> None:
        assert event
        point = self.mapToScene(event.pos())
        if event.button() != Qt.MouseButton.LeftButton or event.modifiers() & ADDING:
            self.mousePressEvent(event)
            return
        self.canvas.select(thing := picking.thing_at(self.canvas, point))
        if thing.notes or picking.node_at(self.canvas, point, TITLE_BOX):
            self.rename()
        elif thing.nodes:
            self.configure_requested.emit()
        elif thing.wires:
            self.quick_add()
        else:
            self.offer_nodes(point)

    def contextMenuEvent(self, event: QContextMenuEvent | None) -> None:
        assert event
        if event.reason() == QContextMenuEvent.Reason.Mouse:
            self.pointer = self.mapToScene(event.pos())
            thing = picking.thing_at(self.canvas, self.pointer)
            if not thing or not self.canvas.selection.includes(thing):
                self.canvas.select(thing)
        self.menu_requested.emit(event.globalPos())

    def viewportEvent(self, event: QEvent | None) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = picking.tooltip_at(self.canvas, self.mapToScene(event.pos()))
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def leaveEvent(self, a0: QEvent | None) -> None:
        if not QApplication.activePopupWidget():  # A context menu acts where it was opened.
            self.pointer = None
        self._hover(None)

    def _hover(self, socket: Socket | None) -> None:
        if socket == self._hovered:
            return
        if self._hovered and (node := self.canvas.nodes.get(self._hovered.node)):
            node.change(hovered=None)
        self._hovered = socket
        self.hint.hide()
        if socket:
            node = self.canvas.nodes[socket.node]
            node.change(hovered=socket)
            self.hint.show_at(self.mapFromScene(node.socket_position(socket)), socket.port)

    def _abort(self) -> None:
        gesture, self._gesture, self._press = self._gesture, None, None
        if gesture:
            gesture.clear()
            self.canvas.mirror()

    # Keys that are not shortcuts

    def keyPressEvent(self, event: QKeyEvent | None) -> None:
        assert event
        chosen = self.canvas.selection
        if event.key() == Qt.Key.Key_Space:
            self._hold_space(True)
        elif event.key() == Qt.Key.Key_Escape and self._gesture:
            self._abort()
        elif event.key() == Qt.Key.Key_Escape:
            self.canvas.select(Selection())
        elif (step := ARROWS.get(event.key())) and (chosen.nodes or chosen.notes):
            self.commands.move(step)
        elif step:
            self.pan(QPointF(*step) * -3)
        else:
            event.ignore()

    def keyReleaseEvent(self, event: QKeyEvent | None) -> None:
        if event and event.key() == Qt.Key.Key_Space and not event.isAutoRepeat():
            self._hold_space(False)

    def focusOutEvent(self, event: QFocusEvent | None) -> None:
        self._hold_space(False)
        super().focusOutEvent(event)

    def _hold_space(self, held: bool) -> None:
        self._space_held = held
        self.setCursor(Qt.CursorShape.OpenHandCursor if held else Qt.CursorShape.ArrowCursor)

    # Drops

    def dragEnterEvent(self, event: QDragEnterEvent | None) -> None:
        self.dragMoveEvent(event)

    def dragMoveEvent(self, event: QDragMoveEvent | None) -> None:
        assert event
        dropping.hover(self, event)

    def dragLeaveEvent(self, event: QDragLeaveEvent | None) -> None:
        self.canvas.mark(None)

    def dropEvent(self, event: QDropEvent | None) -> None:
        assert event
        dropping.drop(self, event)
