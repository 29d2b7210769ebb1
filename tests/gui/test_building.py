"""Making a workflow on the canvas."""

import random
from functools import partial

import pytest
from PyQt6.QtCore import Qt
from PyQt6.QtWidgets import QApplication

from kernelflow.editing import edits
from kernelflow.workflow_file import parse_workflow
from kernelflow_gui.canvas.hit_testing import tooltip_at
from kernelflow_gui.document.status import Light, Tone
from kernelflow_gui.editing.library import library
from kernelflow_gui.editing.selection import Selection
from tests.gui.user import SHIFT

EMPTY = (40, 180)


@pytest.mark.parametrize("seed", [1, 2])
def test_random_edits_undo_and_redo_byte_for_byte(user, tmp_path, seed):
    file = tmp_path / "iris_svm.yaml"
    original = b"# Mine\r\n" + file.read_bytes().replace(b"\n", b"\r\n")
    file.write_bytes(original)
    user.open(file)
    dice, history = random.Random(seed), user.editor.document.history
    texts = {0: user.text}
    while history.count() < 40:
        _random_edit(user, dice)
        texts[history.index()] = user.text

    def saved():
        user.editor.document.save(file)
        return file.read_bytes()

    edited = saved()
    user.view.setFocus()
    while history.canUndo():
        user.press("Ctrl+Z")
        assert user.text == texts.get(history.index(), user.text)
    assert saved() == original
    while history.canRedo():
        user.press("Ctrl+Shift+Z")
    assert saved() == edited != original
    assert user.editor.scene.nodes.keys() == user.workflow.nodes.keys()


def _random_edit(user, dice):
    node, other = dice.sample(sorted(user.workflow.nodes), 2)
    spot = (dice.randrange(700), dice.randrange(300))
    user.view.fit()
    user.view.setFocus()
    user.editor.scene.select(Selection.of(node))
    value = dice.choice([1, 1.0, "no", "${penalty}", [1, "a: b"], None])
    set_seed = partial(edits.set_setting, node_id=node, path=["seed"], value=value)
    outputs = user.editor.scene.diagram.sockets(node, True)
    dice.choice(
        [
            lambda: user.drag(node, spot),
            lambda: outputs and user.drag(f"{node}>{outputs[0].port}", other),
            lambda: user.drop_from_library(dice.choice(list(library())), spot),
            lambda: len(user.workflow.nodes) > 4 and user.press("Del"),
            lambda: user.press("Ctrl+D"),
            lambda: (user.press("Ctrl+C"), user.press("Ctrl+V")),
            lambda: user.press("Ctrl+L"),
            lambda: user.enter(dice.choice(["<b>x</b>", "a: #b", "007"]), after="F2"),
            lambda: user.enter(f"node {dice.randrange(99)}", after="Shift+F2"),
            lambda: user.editor.commands.add_note("Two\nlines", spot),
            lambda: user.editor.document.edit(set_seed, "Set"),
        ]
    )()


def test_ports_that_fit_light_up_and_a_refusal_says_why(iris):
    before = iris.workflow
    with iris.dragging("learn>model", "normalize_test<model"):
        looks = [item.look for item in iris.editor.scene.nodes.values()]
        lit = {socket[:2] for look in looks for socket in look.linkable}
        assert lit == {("predict", "model")}
        assert "takes a normalizer model" in iris.view.hint.text()
    assert "takes a normalizer model" in iris.message
    iris.drag("predict>table", "split")
    assert "cycle" in iris.message
    assert iris.workflow is before


def test_a_link_is_drawn_either_way_moved_and_pulled_off(iris):
    iris.drag("split>test", "predict")
    assert iris.inputs("predict")["table"] == "split.test"
    iris.drag("score<table", EMPTY)
    assert iris.inputs("score") == {}
    assert (iris.status("score").caption, iris.status("score").tone) == (
        "Connect a table",
        Tone.PLAIN,
    )
    iris.drag("score<table", "normalize_test>table")
    assert iris.inputs("score") == {"table": "normalize_test"}
    iris.drag("score<table", "predict<table")
    assert iris.inputs("score") == {}
    assert iris.inputs("predict")["table"] == "normalize_test"


def test_a_link_dropped_on_nothing_offers_the_nodes_that_fit(iris):
    iris.drag("normalize>model", EMPTY)
    assert {"normalizer_apply", "denormalizer"} <= set(iris.offer.types())
    assert not {"predictor", "scorer", "csv_reader"} & set(iris.offer.types())
    iris.press("Esc")
    assert iris.offer is None
    iris.drag("normalize>model", EMPTY)
    iris.enter("unscale")
    assert iris.inputs("denormalizer") == {"model": "normalize.model"}
    assert iris.view.hasFocus()


def test_a_node_dropped_on_a_link_goes_into_it_and_makes_room(iris):
    iris.drop_from_library("normalizer", iris.link_into("split", "table"))
    assert iris.inputs("normalizer") == {"table": "read"}
    assert iris.inputs("split") == {"table": "normalizer.table"}
    at = iris.editor.document.positions
    assert [at[name] for name in ("read", "normalizer", "split")] == [(0, 0), (140, 0), (280, 0)]
    iris.press("Ctrl+Z")
    assert not iris.editor.document.modified

    iris.drop_from_library("partitioner", EMPTY)
    iris.drag("partitioner", iris.link_into("score", "table"))
    assert iris.inputs("score") == {"table": "partitioner.train"}


def test_selecting_moving_and_deleting(iris):
    iris.drag((-50, -60), (170, 40))
    assert iris.editor.selection == Selection.of("read", "split")
    iris.click("learn", SHIFT)
    iris.drag("read", (43, 77))
    at = iris.editor.document.positions
    assert (at["read"], at["split"], at["score"]) == ((40, 80), (180, 80), (700, 0))
    assert iris.editor.document.history.count() == 1
    with iris.dragging("read", (300, 200)):
        iris.press("Esc")
    assert iris.at("read") == iris.at((40, 80))
    iris.click(iris.link_into("score", "table"))
    iris.press("Del")
    assert iris.inputs("score") == {}


def test_panning_and_zooming_edit_nothing(iris):
    before = iris.at("read")
    iris.drag(EMPTY, (140, 180), Qt.MouseButton.MiddleButton)
    assert iris.at("read").x() - before.x() == pytest.approx(100 * iris.view.zoom, abs=3)
    iris.press("Ctrl+0")
    iris.press("Ctrl+-")
    assert iris.view.zoom == pytest.approx(1 / 1.2)
    iris.press("Ctrl+2")
    assert iris.at("read") == before
    assert not iris.editor.document.modified


def test_a_copy_is_yaml_that_works_in_a_workflow_elsewhere(iris, tmp_path):
    iris.press("Ctrl+A")
    iris.press("Ctrl+C")
    assert parse_workflow(QApplication.clipboard().text()).variables == {"penalty": 1.0}
    other = tmp_path / "deeper/other.yaml"
    other.parent.mkdir()
    other.write_text("nodes:\n  read: {type: csv_reader}\n")
    iris.open(other)
    iris.press("Ctrl+V")
    assert iris.workflow.nodes["read_2"].settings == {"path": "../data/iris.csv"}
    assert iris.inputs("split") == {"table": "read_2"}
    iris.press("F7")
    iris.wait()
    assert iris.status("score").caption == "42 of 45 correct"
    assert iris.status("read").caption == "Choose the path"

    QApplication.clipboard().setText("Dear Ann,")
    iris.press("Ctrl+V")
    assert "holds no nodes" in iris.message


def test_a_duplicate_keeps_its_inputs_and_covers_nothing(iris):
    iris.click("learn")
    iris.press("Ctrl+D")
    assert iris.inputs("learn_2") == iris.inputs("learn")
    assert len(set(iris.editor.document.positions.values())) == 8


def test_annotations_and_labels_are_edited_in_place_and_stay_text(iris):
    iris.click("learn")
    iris.enter("<b>bold</b> & co", after="F2")
    assert iris.workflow.nodes["learn"].label == "<b>bold</b> & co"
    scene = iris.editor.scene
    assert "&lt;b&gt;bold&lt;/b&gt; &amp; co" in tooltip_at(scene, scene.nodes["learn"].pos())

    iris.drag(EMPTY, (0, 120))
    iris.enter("First", after="Ctrl+T")
    iris.press("Ctrl+Return")
    iris.drag((235, 215), (135, 195))
    (note,) = iris.workflow.annotations
    assert (note.text, note.position, note.size) == ("First\n", (0, 120), (140, 80))


def test_the_library_is_searched_from_the_keyboard(iris):
    iris.click("predict")
    iris.enter("export", after="Ctrl+K")
    assert iris.inputs("csv_writer") == {"table": "predict"}
    assert iris.status("csv_writer").light is Light.NOT_CONFIGURED


def test_keys_typed_in_a_panel_do_not_reach_the_canvas(iris):
    iris.click("split")
    iris.press("F6")
    assert iris.window.bench.settings.isAncestorOf(QApplication.focusWidget())
    iris.press("Ctrl+A")
    iris.press("Del")
    iris.enter("0.5")
    assert iris.workflow.nodes["split"].settings["fraction"] == 0.5
    assert len(iris.workflow.nodes) == 7
    iris.qtbot.wait(50)
    iris.press("Ctrl+Z")
    assert iris.workflow.nodes["split"].settings["fraction"] == 0.7
