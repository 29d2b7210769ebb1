"""Take the manual's pictures again: python docs/images/make.py"""

import os
import tempfile
from contextlib import chdir
from pathlib import Path

from PyQt6.QtCore import Qt
from PyQt6.QtGui import QImage
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QApplication

from kernelflow.workflow.examples import copy_examples
from kernelflow_gui.application import open_window, pause, settle, start_qt
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.window import opening
from kernelflow_gui.window.main_window import MainWindow

HERE = Path(__file__).resolve().parent


def take(window: MainWindow, name: str) -> None:
    if window.editor:
        settle(window.editor)
    window.status_bar.clearMessage()
    pause(500)
    image = window.grab().toImage().convertToFormat(QImage.Format.Format_RGB888)
    image.save(str(HERE / f"{name}.png"), quality=0)


def show_iris(window: MainWindow, node_id: str) -> None:
    editor = opening.load(window, Path("iris_svm.yaml"))
    editor.execution.execute(editor.node_ids)
    editor.scene.select(Selection.of(node_id))


def show_tuning(window: MainWindow) -> None:
    editor = opening.load(window, Path("spam_tuning.yaml"))
    panels = (window.bench.library, window.bench.outputs, window.bench.settings)
    for panel in panels:
        panel.hide()
    editor.execution.execute(editor.node_ids)
    take(window, "tuning")
    for panel in panels:
        panel.show()
    window.remove_editor(editor)


def main() -> None:
    window = open_window(None)
    window.set_size(1366, 768)
    take(window, "start")

    editor = opening.new(window)
    pause(100)
    editor.commands.add_reader(Path("data/iris.csv"), (-320, -100))
    editor.document.save(Path("first.yaml"))
    for type_name in ("partitioner", "normalizer"):
        editor.view.prompts.add_node(type_name)
    editor.execution.execute(editor.node_ids)
    editor.view.prompts.quick_add()
    QTest.keyClicks(QApplication.focusWidget(), "sv")
    take(window, "quick-add")
    QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Escape)
    window.remove_editor(editor)

    show_iris(window, "score")
    take(window, "canvas")
    show_tuning(window)
    window.choose_theme("dark")
    show_iris(window, "learn")
    take(window, "canvas-dark")
    window.close()


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["KERNELFLOW_HOME"] = folder
        copy_examples(Path(folder))
        app = start_qt()
        main()
