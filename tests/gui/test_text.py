"""Text stays text: on the screen, in the saved file and in a spreadsheet."""

import csv
import io
import json
import re
import sys
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from PyQt6.QtCore import QBuffer, Qt
from PyQt6.QtGui import QAction, QPainter, QTextDocument
from PyQt6.QtSvg import QSvgGenerator
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QLabel,
    QMessageBox,
    QTabBar,
    QTextBrowser,
    QWidget,
)

from kernelflow.diagram.wires import Socket
from kernelflow.workflow.variables import escaped
from kernelflow_gui.canvas.export import export_picture
from kernelflow_gui.canvas.hit_testing import tooltip_at
from kernelflow_gui.document.status import Light
from kernelflow_gui.window import opening
from tests.gui.user import LEFT

# Whatever is taken for markup, [red] remains, and shows where to look.
START = "<b>&a[red]"
ODD = START + "$x$${x}=1+1"
# An id has no =, a variable's name no braces, and on Windows a file's no angle brackets.
ID = START + "$x$${x}id"
VARIABLE = START + "$x$variable"
FILE = "&a_file.yaml" if sys.platform == "win32" else ODD + "file.yaml"
LABELS = [ODD + "class", "=1+1", "@SUM(1)"]
Role = Qt.ItemDataRole


@pytest.fixture
def odd(user, tmp_path):
    """A user at an executed workflow in which everything has an odd name."""
    rows = [[i + i % 3 * 9.5, i % 4 / 2, LABELS[i % 3]] for i in range(9)]
    with (tmp_path / "odd.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["${x}", "=2+2", ODD + "column"], *rows])
    inner = {"nodes": {ID + "port": {"type": "component_input"}}}
    learning = {"overlap_penalty": f"${{{VARIABLE}}}"}
    nodes = {
        "read": {"type": "csv_reader", "settings": {"path": "odd.csv"}, "label": ODD + "label"},
        ID: {"type": "svm_learner", "inputs": {"table": "read"}, "settings": learning},
        "predict": {"type": "predictor", "inputs": {"model": ID, "table": "read"}},
        "score": {"type": "scorer", "inputs": {"table": "predict"}, "description": ODD + "about"},
        "wrong": {
            "type": "normalizer",
            "inputs": {"table": "read"},
            "settings": escaped({"columns": [ODD + "absent"]}),
        },
        "unknown": {"type": ODD + "type", "settings": {ODD + "setting": 1}},
        "part": {"type": "component", "label": ODD + "component", "workflow": inner},
    }
    workflow = {
        "variables": {VARIABLE: 1},
        "nodes": nodes,
        "annotations": [{"text": ODD + "note", "position": [0, -300]}],
        ODD + "key": 1,
    }
    (tmp_path / FILE).write_text(json.dumps(workflow))
    user.open(tmp_path / FILE)
    user.execute_all()
    assert user.status("score").light is Light.DONE
    return user


def rendered(text, form=Qt.TextFormat.AutoText):
    if form is Qt.TextFormat.PlainText or (
        form is Qt.TextFormat.AutoText and not Qt.mightBeRichText(text)
    ):
        return text
    document = QTextDocument()
    document.setHtml(text)
    return document.toPlainText()


def as_caption(text):
    return re.sub("&(.)", r"\1", text)


def items_of(model):
    rows, columns = range(min(model.rowCount(), 20)), range(20)
    cells = (model.index(row, column) for row in rows for column in columns)
    for read in [cell.data for cell in cells if cell.isValid()]:
        yield from (read(Role.DisplayRole), rendered(read(Role.ToolTipRole) or ""))

    for side in Qt.Orientation:
        yield from (rendered(model.headerData(n, side, Role.ToolTipRole) or "") for n in range(3))


def texts_of(window):
    """What each widget and action would show, read as Qt reads it."""
    for action in window.findChildren(QAction):
        yield from (as_caption(action.text()), rendered(action.toolTip()))
    for widget in window.findChildren(QWidget):
        yield rendered(widget.toolTip())
        match widget:
            case QLabel():
                yield rendered(widget.text(), widget.textFormat())
            case QAbstractButton():
                yield as_caption(widget.text())
            case QTextBrowser():
                yield widget.toPlainText()
            case QTabBar():
                for tab in range(widget.count()):
                    yield from (as_caption(widget.tabText(tab)), rendered(widget.tabToolTip(tab)))
            case QAbstractItemView() | QComboBox():
                yield from items_of(widget.model())


def painted(widget):
    svg, content = QSvgGenerator(), QBuffer()
    svg.setOutputDevice(content)
    with QPainter(svg) as painter:
        widget.render(painter)
    return ElementTree.fromstring(content.data().data()).itertext()


def sweep_outputs(user):
    outputs = user.window.bench.outputs
    for tab in range(outputs.tabs.count()):
        QTest.mouseClick(outputs.tabs, LEFT, pos=outputs.tabs.tabRect(tab).center())
        user.settle()
        yield from painted(outputs)
        if (browser := getattr(outputs.page, "browser", None)) and browser.isVisible():
            QTest.mouseClick(browser.statistics_button, LEFT)
            user.settle()


def sweep(user, folder):
    window, scene = user.window, user.editor.scene
    for name, item in scene.nodes.items():
        user.select(name)
        yield from sweep_outputs(user)
        yield from (*texts_of(window), *painted(window.bench.settings))
        sockets = [*scene.diagram.sockets(name, False), *scene.diagram.sockets(name, True)]
        places = [item.pos(), *map(item.socket_position, sockets)]
        yield from (rendered(tooltip_at(scene, place)) for place in places)
    export_picture(scene, folder / "canvas.svg")
    yield from ElementTree.parse(folder / "canvas.svg").getroot().itertext()

    user.select(ID)
    user.type_in(user.setting("overlap_penalty").input, "2")
    user.press("Ctrl+Shift+B")
    yield from painted(QApplication.activePopupWidget())
    QTest.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Escape)
    user.activate()
    port = scene.nodes[ID].socket_position(Socket(ID, "model", True))
    with user.dragging((port.x(), port.y()), "wrong"):
        yield from painted(user.view.hint)
    yield from painted(window)
    user.double_click("part")
    user.settle()
    yield from texts_of(window)

    with user.answering("Cancel"):
        opening.open_file(window, folder / (ODD + "refused.png"))
        user.press("Ctrl+W")
    window.show_editor(None)
    yield from (*texts_of(window), *painted(window))


def test_every_widget_and_the_canvas_show_odd_text_as_it_is(odd, tmp_path, monkeypatch):
    texts, show = [], QMessageBox.exec

    def read_and_show(box):
        texts.extend(texts_of(box))
        return show(box)

    monkeypatch.setattr(QMessageBox, "exec", read_and_show)
    texts += sweep(odd, tmp_path)
    found = {text for text in texts if isinstance(text, str) and "[red]" in text}
    assert [text for text in found if text.count("[red]") != text.count(START)] == []
    places = "column class label about absent setting type component note key refused"
    assert [one for one in places.split() if not any(ODD + one in text for text in found)] == []
    assert all(any(name in text for text in found) for name in (ID, ID + "port", VARIABLE))
    assert f"Save your changes to {FILE}?" in texts


def test_a_column_named_like_a_variable_is_picked_used_and_saved_escaped(odd, tmp_path):
    odd.select("read")
    odd.enter("histogram", after="Ctrl+.")
    odd.settle()
    odd.choose(odd.setting("column").dropdown, "${x}")
    odd.press("Ctrl+S")
    odd.press("Ctrl+W")
    assert "$${x}" in (tmp_path / FILE).read_text().partition("histogram")[2]
    odd.open(tmp_path / FILE)
    odd.select("histogram")
    assert odd.setting("column").dropdown.currentText() == "${x}"
    assert odd.editor.execution.planner.step("histogram").node.column == "${x}"
    assert odd.status("histogram").light is Light.READY


def assert_defused(text, delimiter="\t"):
    cells = [cell for row in csv.reader(io.StringIO(text), delimiter=delimiter) for cell in row]
    assert any(cell.startswith("'=") for cell in cells)
    assert not any(cell.startswith(("=", "@")) for cell in cells)


def test_nothing_that_is_copied_becomes_a_formula(odd):
    def copied(grid, row, column):
        QApplication.clipboard().clear()
        cell = grid.model().index(row, column)
        grid.scrollTo(cell)
        QTest.mouseClick(grid.viewport(), LEFT, pos=grid.visualRect(cell).center())
        odd.press("Ctrl+C")
        odd.settle()
        return QApplication.clipboard().text()

    odd.select("read")
    browser = odd.window.bench.outputs.page.browser
    QTest.mouseClick(browser.copy_button, LEFT)
    odd.settle()
    assert "\t'=2+2\t" in QApplication.clipboard().text()
    assert_defused(QApplication.clipboard().text())
    assert copied(browser.grid, 1, 2) == "'=1+1"
    assert copied(odd.window.bench.settings.page.preview.grid, 1, 2) == "'=1+1"
    QTest.mouseClick(browser.statistics_button, LEFT)
    odd.settle()
    assert copied(browser.statistics, 1, 0) == "'=2+2"
    odd.select("score")
    odd.click_button("Copy the matrix")
    odd.settle()
    assert_defused(QApplication.clipboard().text())


def test_nothing_that_is_exported_becomes_a_formula(odd, tmp_path):
    odd.select("read")
    for name in ("out.csv", "out.xlsx"):
        with odd.answering(tmp_path / name):
            odd.click_button("Export these rows…")
        odd.settle()
    assert_defused((tmp_path / "out.csv").read_text(), ",")
    with ZipFile(tmp_path / "out.xlsx") as book:
        parts = b"".join(map(book.read, book.namelist()))
    assert b">=1+1<" in parts
    assert b"<f>" not in parts
