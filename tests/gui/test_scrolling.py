"""A wheel zooms the canvas and two fingers pan it, however the system reports them."""

from types import SimpleNamespace

import pytest
from PyQt6.QtCore import QPoint, QPointF, Qt
from PyQt6.QtGui import QInputDevice, QPointingDevice, QWheelEvent
from PyQt6.QtWidgets import QApplication

from kernelflow.workflow.definition import Workflow
from kernelflow_gui.canvas import viewport
from kernelflow_gui.document.document import Document
from kernelflow_gui.window.editor import Editor

PLAIN, CTRL = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.ControlModifier


@pytest.fixture
def scroll(qtbot, monkeypatch):
    """Sends one event, and gives how far the canvas moved and by what factor it grew."""
    editor = Editor(Document(Workflow()))
    qtbot.addWidget(editor)
    editor.resize(600, 400)
    editor.show()
    view = editor.view

    def send(platform, angle, *, pixels=(0, 0), keys=PLAIN, at=1000, device=None):
        monkeypatch.setattr(viewport, "sys", SimpleNamespace(platform=platform))
        view.look_at(QPointF(), 1.0)
        before, place = view.mapFromScene(QPointF()), QPointF(view.mapFromScene(QPointF()))
        event = QWheelEvent(
            *(place, place, QPoint(*pixels), QPoint(*angle), Qt.MouseButton.NoButton, keys),
            *(Qt.ScrollPhase.NoScrollPhase, False),
            device=device or QPointingDevice.primaryPointingDevice(),
        )
        event.timestamp = lambda: at  # PyQt has no setter.
        QApplication.sendEvent(view.viewport(), event)
        moved = view.mapFromScene(QPointF()) - before
        return moved.x(), moved.y(), round(view.zoom, 3)

    yield send
    editor.shut_down()


def test_on_windows_two_fingers_pan_and_a_wheel_or_a_pinch_zooms(scroll):
    assert scroll("win32", (0, 120)) == (0, 0, 1.2)
    assert scroll("win32", (0, -36), at=2000) == (0, -18, 1)
    assert scroll("win32", (0, -120), at=2016) == (0, -60, 1)  # Within the swipe.
    assert scroll("win32", (0, 120), at=3000) == (0, 0, 1.2)
    assert scroll("win32", (40, 0), at=4000) == (20, 0, 1)
    assert scroll("win32", (0, 60), keys=CTRL, at=4016) == (0, 0, round(1.2**0.5, 3))


def test_elsewhere_the_device_decides(scroll):
    kinds = QInputDevice.DeviceType.TouchPad, QPointingDevice.PointerType.Finger
    touchpad = QPointingDevice("touchpad", 7, *kinds, QInputDevice.Capability.Scroll, 2, 1)
    assert scroll("linux", (0, 60)) == (0, 0, round(1.2**0.5, 3))
    assert scroll("darwin", (0, 120), pixels=(6, 10), device=touchpad) == (6, 10, 1)
    assert scroll("linux", (0, 120), device=touchpad) == (0, 60, 1)
