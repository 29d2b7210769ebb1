"""Executing from the canvas."""

import threading
from functools import partial

import pytest

import kernelflow
from kernelflow.editing import edits
from kernelflow.errors import NodeError
from kernelflow_gui.document import planning
from kernelflow_gui.document.status import Light
from kernelflow_nodes.learn.svm.svm_learner import SvmLearner

BEFORE_THE_LEARNER = {"read", "split", "normalize", "normalize_test"}


def set_penalty(user, value):
    change = partial(edits.set_setting, node_id="learn", path=["overlap_penalty"], value=value)
    user.editor.document.edit(change, "Set")


@pytest.fixture
def gate(monkeypatch):
    """Learners wait at 50% until this is set."""
    opened, execute = threading.Event(), SvmLearner.execute
    opened.waiting = []

    def held(self, context, table):
        opened.waiting.append(self)
        try:
            while not opened.wait(0.005):
                context.progress(0.5)
        finally:
            opened.waiting.remove(self)
        return execute(self, context, table)

    monkeypatch.setattr(SvmLearner, "execute", held)
    yield opened
    opened.set()


def start_and_hold(user):
    user.press("Shift+F7")
    user.qtbot.waitUntil(lambda: user.status("learn").progress == 0.5)
    user.qtbot.waitUntil(lambda: user.lights(Light.DONE) == BEFORE_THE_LEARNER)


def test_one_node_runs_with_what_it_needs_and_resets_with_what_follows(iris):
    iris.click("normalize")
    iris.press("F7")
    iris.wait()
    assert iris.lights(Light.DONE) == {"read", "split", "normalize"}
    counts = {link.label.text for link in iris.editor.scene.links.values()}
    assert counts == {"150 rows", "105 rows", "45 rows", ""}
    iris.click("split")
    iris.press("F8")
    assert iris.lights(Light.DONE) == {"read"}


def test_an_edit_resets_what_depends_on_it_and_undo_brings_results_back(iris):
    iris.execute_all()
    result = iris.editor.execution.product("score")
    set_penalty(iris, 10)
    iris.wait()
    assert iris.lights(Light.DONE) == BEFORE_THE_LEARNER
    iris.press("Ctrl+Z")
    iris.wait()
    assert iris.editor.execution.product("score") is result
    assert iris.status("score").caption == "42 of 45 correct"


def test_a_slow_plan_shows_no_outdated_result_meanwhile(iris, monkeypatch):
    iris.execute_all()
    go_on, make_plan = threading.Event(), planning.make_plan
    monkeypatch.setattr(
        planning, "make_plan", lambda *args, **more: go_on.wait(10) and make_plan(*args, **more)
    )
    set_penalty(iris, 10)
    assert iris.lights(Light.DONE) == BEFORE_THE_LEARNER
    assert iris.editor.execution.product("score") is None
    iris.press("Ctrl+Z")
    go_on.set()
    iris.wait()
    assert len(iris.lights(Light.DONE)) == 7


def test_an_edit_during_a_run_never_shows_the_old_result_as_the_new_one_s(iris, gate):
    iris.select("learn")
    start_and_hold(iris)
    assert iris.lights(Light.QUEUED) == {"predict", "score"}
    iris.type_in(iris.setting("overlap_penalty").input, "0.01")
    iris.settle()
    assert not gate.waiting
    assert iris.lights(Light.READY) == {"learn", "predict", "score"}
    gate.set()
    iris.execute_all()
    headless = kernelflow.load(iris.editor.document.file).run({"penalty": 0.01})
    assert iris.editor.execution.product("learn").metrics == headless["learn"].metrics


def test_a_result_that_arrives_after_the_edit_is_not_shown_either(iris, monkeypatch):
    started, go_on, execute = threading.Event(), threading.Event(), SvmLearner.execute

    def deaf(self, context, table):
        outputs = execute(self, context, table)
        started.set()
        go_on.wait(60)
        return outputs

    monkeypatch.setattr(SvmLearner, "execute", deaf)
    iris.select("learn")
    iris.press("Shift+F7")
    iris.qtbot.waitUntil(started.is_set, timeout=60_000)
    iris.type_in(iris.setting("overlap_penalty").input, "0.01")
    go_on.set()
    iris.settle()
    assert iris.lights(Light.DONE) == BEFORE_THE_LEARNER
    assert iris.window.bench.outputs.page.status.text() == "Not executed yet."


@pytest.mark.parametrize("keys", ["Del", "Ctrl+W"])
def test_deleting_a_running_node_or_closing_its_tab_stops_it(iris, gate, keys):
    iris.select("learn")
    start_and_hold(iris)
    iris.press(keys)
    iris.qtbot.waitUntil(lambda: not gate.waiting)


def test_cancel_ends_the_run_and_keeps_what_is_done(iris, gate):
    start_and_hold(iris)
    iris.click_button("Cancel All")
    iris.wait()
    assert iris.lights(Light.DONE) == BEFORE_THE_LEARNER
    assert iris.message == "Stopped."


def test_cancelling_one_branch_lets_the_other_finish(iris, gate):
    iris.click("learn")
    iris.press("Ctrl+D")
    set_penalty(iris, 2)
    start_and_hold(iris)
    iris.press("F9")
    iris.qtbot.waitUntil(lambda: len(gate.waiting) == 1)
    gate.set()
    iris.wait()
    assert iris.lights(Light.READY) == {"learn_2"}


def test_a_notice_shows_while_its_node_runs_and_not_afterwards(iris, gate, monkeypatch):
    held = SvmLearner.execute

    def notifying(self, context, table):
        context.notify("Slow. Try less.")
        return held(self, context, table)

    monkeypatch.setattr(SvmLearner, "execute", notifying)
    start_and_hold(iris)
    status = iris.status("learn")
    assert (status.caption, status.detail) == ("50%. Slow", "Slow. Try less.")
    gate.set()
    iris.wait()
    assert "Slow" not in iris.status("learn").caption + iris.status("learn").detail


def test_a_failure_is_shown_at_its_node(iris, monkeypatch):
    def fail(*_, **__):
        raise NodeError("Too <b>hard</b>. Try less.")

    monkeypatch.setattr(SvmLearner, "execute", fail)
    iris.execute_all()
    status = iris.status("learn")
    assert (status.light, status.caption) == (Light.FAILED, "Too <b>hard</b>")
    assert iris.lights(Light.READY) == {"predict", "score"}
    monkeypatch.undo()
    iris.execute_all()
    assert len(iris.lights(Light.DONE)) == 7


def test_a_changed_data_file_resets_its_reader(iris, tmp_path):
    iris.execute_all()
    with (tmp_path / "data/iris.csv").open("a") as file:
        file.write("5,3,1,0.2,setosa\n")
    iris.qtbot.waitUntil(lambda: not iris.lights(Light.DONE))
    iris.execute_all()
    assert iris.status("read").rows == (("table", 151),)


def test_a_new_file_that_a_pattern_matches_resets_its_reader(user, tmp_path):
    for month in ("jan", "feb"):
        (tmp_path / "sales" / month).mkdir(parents=True)
    (tmp_path / "sales/jan/a.csv").write_text("x\n1\n")
    (tmp_path / "w.yaml").write_text(
        "nodes: {read: {type: csv_reader, settings: {path: sales/*/*.csv}}}"
    )
    user.open(tmp_path / "w.yaml")
    user.execute_all()
    (tmp_path / "sales/feb/a.csv").write_text("x\n2\n")
    user.qtbot.waitUntil(lambda: not user.lights(Light.DONE))
    user.execute_all()
    assert user.status("read").rows == (("table", 2),)


def test_live_mode_reruns_after_an_edit_but_writes_no_file(iris, tmp_path):
    outputs = iris.editor.scene.diagram.sockets("predict", True)
    iris.editor.commands.add_node("csv_writer", (0, 200), outputs, settings={"path": "out.csv"})
    iris.press("Ctrl+F7")
    iris.wait()
    assert iris.status("score").caption == "42 of 45 correct"
    set_penalty(iris, 0.01)
    iris.wait()
    assert iris.editor.execution.product("learn").metrics["support_vectors"] > 80
    assert not (tmp_path / "out.csv").exists()
