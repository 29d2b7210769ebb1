"""Results that outlast the window: the disk cache and the report."""

import threading

import pytest
from PyQt6.QtGui import QDesktopServices

from kernelflow.caching.disk_cache import DiskCache
from kernelflow.workflow_file import write_workflow
from kernelflow_gui.document.status import Light
from kernelflow_nodes.learn.svm.svm_learner import SvmLearner
from tests.gui.test_tuning import tuned


@pytest.fixture
def fits(monkeypatch):
    done, execute = [], SvmLearner.execute

    def counting(self, context, table):
        done.append(self)
        return execute(self, context, table)

    monkeypatch.setattr(SvmLearner, "execute", counting)
    return done


def execute_all(user):
    user.press("Shift+F7")
    user.wait()


def reopen(user):
    file = user.editor.document.file
    user.press("Ctrl+W")
    user.open(file)


def test_a_workflow_reopens_with_its_results_until_they_are_reset(iris, fits, monkeypatch):
    threads = set()
    for name in ("load", "save", "discard"):

        def watched(*arguments, real=getattr(DiskCache, name)):  # noqa: B008
            threads.add(threading.current_thread())
            return real(*arguments)

        monkeypatch.setattr(DiskCache, name, watched)
    execute_all(iris)
    reopen(iris)
    assert iris.lights(Light.DONE) == set(iris.workflow.nodes)
    assert len(fits) == 1
    iris.click("learn")
    iris.press("F8")
    iris.wait()
    reopen(iris)
    assert iris.lights(Light.READY) == {"learn", "predict", "score"}
    assert threading.main_thread() not in threads


def test_a_reset_loop_runs_every_iteration_again(iris, fits, tmp_path):
    write_workflow(tuned(iris.workflow), tmp_path / "tuned.yaml")
    iris.open(tmp_path / "tuned.yaml")
    execute_all(iris)
    first = len(fits)
    reopen(iris)
    assert iris.lights(Light.DONE) == set(iris.workflow.nodes)
    iris.click("predict_fold")
    iris.press("F8")
    execute_all(iris)
    assert len(fits) == 2 * first


def test_the_stored_results_can_be_cleared(iris, private_home):
    execute_all(iris)
    assert list((private_home / "cache").iterdir())
    with iris.answering("Delete"):
        iris.window.menus.actions["clear_cache"].trigger()
    iris.qtbot.waitUntil(lambda: iris.message.startswith("Deleted"))
    reopen(iris)
    assert not iris.lights(Light.DONE)


def test_a_cache_that_cannot_be_written_is_told(iris, private_home):
    (private_home / "cache").write_text("in the way")
    execute_all(iris)
    assert iris.lights(Light.DONE) == set(iris.workflow.nodes)
    assert "could not be kept" in iris.editor.notices.texts["cache"]


def test_the_report_executes_first_and_offers_to_open(iris, tmp_path, monkeypatch):
    opened, page = [], tmp_path / "iris.html"
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    iris.editor.document.edit(tuned, "Tune")
    with iris.answering(page):
        iris.press("Ctrl+R")
    iris.qtbot.waitUntil(lambda: "report" in iris.editor.notices.texts, timeout=120_000)
    text = page.read_text(encoding="utf-8")
    assert iris.status("score").caption in text
    assert (text.count('class="region"'), text.count('class="flow"')) == (2, 1)
    iris.click_button("Open in Browser")
    assert [url.toLocalFile() for url in opened] == [page.as_posix()]
