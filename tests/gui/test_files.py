"""Nothing is lost: saving, closing, crashes and files that change."""

import difflib
import re
import subprocess
import sys
from functools import partial
from operator import attrgetter
from xml.etree import ElementTree

import pytest
from PyQt6.QtCore import QTimer
from PyQt6.QtGui import QImage

import kernelflow
from kernelflow.editing import edits
from kernelflow.workflow.examples import examples_folder
from kernelflow_gui.application import report_exceptions
from kernelflow_gui.common import dialogs
from kernelflow_gui.document.recovery import abandoned_drafts
from kernelflow_gui.document.status import Light, Tone
from kernelflow_gui.theme import current_theme
from kernelflow_gui.window import actions, opening
from tests.support import edited_iris


def set_seed(user, seed=7):
    change = partial(edits.set_setting, node_id="split", path=["seed"], value=seed)
    user.editor.document.edit(change, "Set")


def correct(file):
    return kernelflow.load(file).run()["score"].metrics["correct"]


def test_one_changed_setting_is_one_changed_line(iris):
    file = iris.editor.document.file
    before = file.read_text().splitlines()
    set_seed(iris)
    iris.press("Ctrl+S")
    changes = [line[0] for line in difflib.ndiff(before, file.read_text().splitlines())]
    assert (changes.count("-"), changes.count("+")) == (1, 1)
    assert "•" not in iris.window.windowTitle()


def test_save_as_keeps_paths_on_the_same_files_also_after_undo(iris, tmp_path):
    set_seed(iris)
    (tmp_path / "sub").mkdir()
    with iris.answering(tmp_path / "sub/moved.yaml"):
        iris.press("Ctrl+Shift+S")
    iris.press("Ctrl+Z")
    iris.press("Ctrl+S")
    assert "path: ../data/iris.csv" in (tmp_path / "sub/moved.yaml").read_text()
    assert correct(tmp_path / "sub/moved.yaml") == 42


def test_an_example_opens_as_a_copy(user, tmp_path):
    user.click_button("SVM on the iris data")
    assert user.editor.document.file is None
    with user.answering(examples_folder() / "mine.yaml"):
        user.press("Ctrl+S")
    assert not (examples_folder() / "mine.yaml").exists()
    with user.answering(tmp_path / "mine.yaml"):
        user.press("Ctrl+S")
    assert correct(tmp_path / "mine.yaml") == 42


def test_closing_asks_about_unsaved_changes(iris):
    file = iris.editor.document.file
    set_seed(iris)
    with iris.answering("Cancel"):
        iris.press("Ctrl+Q")
    assert iris.window.isVisible()
    with iris.answering("Save"):
        iris.press("Ctrl+W")
    assert iris.editor is None
    assert "seed: 7" in file.read_text()
    iris.click_button("iris_svm.yaml")
    assert iris.editor.document.file == file


def test_an_exception_while_closing_keeps_the_window_open(iris, monkeypatch):
    set_seed(iris)
    monkeypatch.setattr(dialogs, "ask", lambda *_: 1 / 0)
    with iris.qtbot.capture_exceptions() as caught:
        iris.press("Ctrl+Q")
    assert len(caught) == 1
    assert iris.window.isVisible()


def test_saving_warns_before_it_drops_a_comment(user, tmp_path):
    file = tmp_path / "iris_svm.yaml"
    file.write_text(file.read_text().replace("  score:", "  # Ask Ann\n  score:"))
    user.open(file)
    user.click("score")
    user.press("Del")
    with user.answering("Cancel") as asked:
        user.press("Ctrl+S")
    assert "# Ask Ann" in asked[0]
    assert "# Ask Ann" in file.read_text()


def test_a_file_that_changes_is_reloaded_unless_there_are_edits(iris):
    file = iris.editor.document.file
    file.write_text(file.read_text().replace("seed: 42", "seed: 1"))
    iris.qtbot.waitUntil(lambda: "seed: 1}" in iris.text)
    assert not iris.editor.document.modified
    set_seed(iris)
    file.write_text(file.read_text().replace("seed: 1", "seed: 222"))
    iris.qtbot.waitUntil(lambda: "unsaved" in iris.editor.notices.texts["file"])
    with iris.answering("Cancel"):
        iris.press("Ctrl+S")
    iris.click_button("Reload")
    assert "seed: 222" in iris.text
    iris.press("Ctrl+Z")
    assert "seed: 7" in iris.text


def test_a_faulty_workflow_opens_and_saves_whole(user, tmp_path):
    file = tmp_path / "odd.yaml"
    file.write_text(
        "colour: red\nnodes:\n"
        "  a: {type: from_mars, inputs: {x: b.y}, settings: {deep: [1, {k: v}]}}\n"
        "  b: {type: scorer, inputs: {tabel: a, table: nobody}, mood: fine}\n"
        "  c:\n"
    )
    user.open(file)
    before = user.workflow
    assert "Unknown key 'colour'" in user.editor.notices.texts["faults"]
    assert user.status("a").tone is Tone.ERROR
    assert len(user.editor.scene.links) == 2
    user.drag("a", (300, 100))
    user.press("Shift+F7")
    user.wait()
    assert len(user.lights(Light.NOT_CONFIGURED)) == 3
    user.press("Ctrl+S")
    user.press("Ctrl+W")
    user.open(file)
    assert user.workflow.unread == before.unread
    for name, entry in before.nodes.items():
        assert edits.change_node(user.workflow, name, position=None).nodes[name] == entry


CRASH = """
import os, sys
from pathlib import Path
from kernelflow_gui import application, preferences
app = application.start_qt()
window = application.open_window(Path("iris_svm.yaml"))
assert not {"numba", "matplotlib"} & set(sys.modules)
window.editor.commands.set_label("learn", "Hours of work")
while not list(preferences.home().glob("recovery/[!.]*.json")):
    application.pause(20)
os._exit(9)
"""


def test_unsaved_work_survives_a_crash(user, tmp_path):
    assert subprocess.run([sys.executable, "-c", CRASH], timeout=120).returncode == 9
    opening.offer_recovery(user.window)
    user.qtbot.wait(10)
    user.click_button("Recover")
    assert user.workflow.nodes["learn"].label == "Hours of work"
    assert user.editor.document.modified
    assert abandoned_drafts() == []  # This window holds the draft now.
    user.press("Ctrl+S")
    assert "Hours of work" in (tmp_path / "iris_svm.yaml").read_text()


@pytest.mark.qt_no_exception_capture
def test_an_exception_in_a_slot_is_shown_and_the_window_stays(iris, monkeypatch):
    monkeypatch.setattr(sys, "excepthook", sys.excepthook)
    report_exceptions(iris.window)
    QTimer.singleShot(0, lambda: 1 / 0)
    iris.qtbot.waitUntil(lambda: "exception" in iris.window.notices.texts)
    assert "ZeroDivisionError" in iris.window.notices.texts["exception"]


def test_pictures_are_exported(iris, tmp_path):
    for suffix in ("svg", "png"):
        with iris.answering(tmp_path / "picture"):
            iris.window.menus.actions[f"export_{suffix}"].trigger()
    svg = ElementTree.parse(tmp_path / "picture.svg").getroot()
    assert "SVM Learner" in "".join(svg.itertext())
    assert not svg.findall(".//{*}image")
    assert QImage(str(tmp_path / "picture.png")).width() > 1600


def test_the_canvas_follows_the_theme(iris):
    for name, dark in (("dark", True), ("light", False)):
        iris.window.menus.actions[f"theme_{name}"].trigger()
        assert current_theme().dark is dark
        assert (iris.view.grab().toImage().pixelColor(3, 3).lightness() < 128) is dark


def test_every_action_is_in_a_menu_and_no_shortcut_is_taken_twice():
    lists = [*actions.MENUS.values(), *(names for _, names in actions.SUBMENUS.values())]
    assert actions.ACTIONS.keys() <= set(" ".join(lists).split())
    keys = [key for one in actions.ACTIONS.values() for key in one.keys.split("; ") if key]
    assert len(keys) == len(set(keys))


@pytest.mark.parametrize(
    ("kernel", "typed"),
    [
        ("RBF", {"kernel.gamma": "0.005"}),
        ("RBF", {"kernel.gamma": "1e-5"}),
        ("Polynomial", {"kernel.power": "3.0", "overlap_penalty": "682.478"}),
    ],
)
def test_a_value_survives_form_save_and_load_exactly(user, tmp_path, kernel, typed):
    file = edited_iris(tmp_path, ("${penalty}", "1"))
    user.open(file)
    user.select("learn")
    user.choose(user.setting("kernel").dropdown, kernel)
    user.settle()
    for name, text in typed.items():
        user.type_in(user.setting(*name.split(".")).input, text)
    user.press("Ctrl+S")
    user.press("Ctrl+W")
    user.open(file)
    user.select("learn")
    for name, text in typed.items():
        assert re.search(rf"{name.split('.')[-1]}: {text}[,}}\n]", file.read_text())
        assert user.setting(*name.split(".")).input.text() == text
        assert attrgetter(name)(user.editor.execution.planner.step("learn").node) == float(text)


def test_an_example_that_writes_says_where(user, tmp_path):
    user.click_button("Train a model and save it")
    assert str(tmp_path) in user.editor.notices.texts["file"]
