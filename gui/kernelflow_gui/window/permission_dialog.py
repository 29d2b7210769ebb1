"""The question before scripts run that the user has neither written nor allowed."""

from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QDialog, QPushButton, QWidget

from kernelflow.errors import counted, listing
from kernelflow.planning.plan import Step
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import Code
from kernelflow_gui.common.layouts import as_widget, column, row, scrolling
from kernelflow_gui.common.widgets import Caption, Line, Paragraph, present
from kernelflow_gui.forms.editors.code import CodeInput

ABOUT = (
    "A script can do all that you can on this computer: read, change and send your files. Allow "
    "only code that you understand, or that comes from someone you trust. If someone else changes "
    "it, you will be asked again."
)


class PermissionDialog(QDialog):
    """Enter and Escape both refuse."""

    def __init__(self, parent: QWidget, scripts: list[tuple[Step, str]]) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Allow scripts")
        self.resize(720, 480)
        names = [step.id for step, _ in scripts]
        what = f"the script of {listing(names)}" if len(names) == 1 else f"{len(names)} scripts"
        pages = column(spacing=6)
        for step, code in scripts:
            lines = counted(len(code.splitlines()), "line")
            pages.addWidget(Caption(f"'{step.id}', {lines}"))
            pages.addWidget(_listing(step, code), 1)
        refuse, allow = QPushButton("Cancel"), QPushButton("Allow and Execute")
        refuse.setDefault(True)
        refuse.clicked.connect(self.reject)
        allow.setAutoDefault(False)
        allow.clicked.connect(self.accept)
        heading = column(Line(f"Run {what}?", "heading"), Paragraph(ABOUT, "muted"), spacing=6)
        body = scrolling(as_widget(pages))
        layout = column(heading, body, row(None, refuse, allow, spacing=8), spacing=14)
        layout.setContentsMargins(20, 18, 20, 16)
        self.setLayout(layout)
        refuse.setFocus()


def _listing(step: Step, code: str) -> CodeInput:
    hint = describe_settings(present(step.node_class))["code"].hint(Code)
    view = CodeInput(hint or Code(""))
    view.setReadOnly(True)
    view.setTabChangesFocus(True)
    view.setAccessibleName(f"The code of {step.id}")
    view.fill_height()
    view.setLineWrapMode(view.LineWrapMode.WidgetWidth)  # Nothing may hide far to the right.
    view.show_text("".join(map(_visible, code)))
    return view


def _visible(character: str) -> str:
    """Some characters do not show, or turn the text round, and so could disguise code."""
    return character if character.isprintable() or character in "\n\t" else ascii(character)[1:-1]
