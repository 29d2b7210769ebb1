"""The bar that leads back out of a component."""

from itertools import accumulate

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QFrame, QPushButton, QToolButton, QWidget

from kernelflow_gui.canvas.view import CanvasView
from kernelflow_gui.common.layouts import as_widget, column, row
from kernelflow_gui.common.plain_text import without_mnemonic
from kernelflow_gui.common.widgets import IconButton, Line, ThemedIcon, discard
from kernelflow_gui.editing import scopes
from kernelflow_gui.window.components import ComponentCommands


class Breadcrumb(QFrame):
    """Seen only inside a component."""

    def __init__(self, view: CanvasView, components: ComponentCommands) -> None:
        super().__init__()
        self._view, self._document, self._components = view, view.canvas.document, components
        self._shown: object = None
        self._content: QWidget | None = None
        self._layout = column()
        self.setLayout(self._layout)
        self.setObjectName("breadcrumb")
        self.hide()
        self._document.changed.connect(self._follow)

    def _follow(self) -> None:
        document = self._document
        ways = list(accumulate(filter(None, document.scope.split("/")), "{}/{}".format))
        crumbs = {"": document.title} | {way: self._title(way) for way in ways}
        if (crumbs, document.outside_file) == self._shown:
            return
        self._shown = crumbs, document.outside_file
        if self._content:
            discard(self._content)
        self._content = self._bar(crumbs) if ways else None
        if self._content:
            self._layout.addWidget(self._content)
        self.setVisible(bool(ways))

    def _title(self, scope: str) -> str:
        around, _, name = scope.rpartition("/")
        return scopes.workflow_at(self._document.workflow, around).nodes[name].label or name

    def _bar(self, crumbs: dict[str, str]) -> QWidget:
        *outer, (_, here) = crumbs.items()
        back = IconButton("arrow-left", "Leave the component")
        back.clicked.connect(lambda: self._components.leave())
        bar = row(back, spacing=4)
        for scope, title in outer:
            crumb = QToolButton()
            crumb.setText(without_mnemonic(title))
            crumb.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            crumb.clicked.connect(lambda _, scope=scope: self._components.leave(scope))
            bar.addWidget(crumb)
            bar.addWidget(ThemedIcon("chevron-right"))
        bar.addWidget(Line(here, "here"))
        bar.addStretch(1)
        if outside := self._document.outside_file:
            component, file = outside
            bar.addWidget(Line(f"Read-only, from {file.name} ", "muted"))
            choices = {
                "Open That File": lambda: self._view.open_requested.emit([file]),
                "Embed a Copy": lambda: self._components.embed(component),
            }
            for title, act in choices.items():
                button = QPushButton(title)
                button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
                button.clicked.connect(act)
                bar.addWidget(button)
        return as_widget(bar, (8, 4, 8, 4))
