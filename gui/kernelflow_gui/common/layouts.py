"""Arranging widgets in a line or two of code."""

from typing import TypeVar

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QHBoxLayout, QLayout, QScrollArea, QVBoxLayout, QWidget

Box = TypeVar("Box", QHBoxLayout, QVBoxLayout)


def column(*parts: QWidget | QLayout | None, spacing: int = 4) -> QVBoxLayout:
    """Parts from top to bottom, without margins. None is a stretch."""
    return _filled(QVBoxLayout(), parts, spacing)


def row(*parts: QWidget | QLayout | None, spacing: int = 4) -> QHBoxLayout:
    """Parts from left to right, without margins. None is a stretch."""
    return _filled(QHBoxLayout(), parts, spacing)


def _filled(box: Box, parts: tuple[QWidget | QLayout | None, ...], spacing: int) -> Box:
    box.setContentsMargins(0, 0, 0, 0)
    box.setSpacing(spacing)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def as_widget(layout: QLayout, margins: tuple[int, int, int, int] = (0, 0, 0, 0)) -> QWidget:
    """A widget around `layout`. The margins are left, top, right and bottom."""
    widget = QWidget()
    layout.setContentsMargins(*margins)
    widget.setLayout(layout)
    return widget


def scrolling(content: QWidget) -> QScrollArea:
    """`content` in an area that scrolls up and down only."""
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(content)
    return area
