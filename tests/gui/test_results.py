"""Results that outlast the window: the disk cache and the report."""

import threading

import pytest
from PyQt6.QtGui import QDesktopServices

from kernelflow.caching.disk_cache import DiskCache
from kernelflow_gui.document.status import Light
from kernelflow_nodes.learn.svm.svm_learner import SvmLearner
from tests.gui.user import press, type_into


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


def test_a_reset_loop_runs_every_iteration_again(search, fits):
    execute_all(search)
    first = len(fits)
    reopen(search)
    assert search.lights(Light.DONE) == set(search.workflow.nodes)
    search.click("predict_fold")
    search.press("F8")
    execute_all(search)
    assert len(fits) == 2 * first


def test_a_reset_test_and_score_fits_every_fold_again(iris, fits):
    def compare(dialog):
        type_into(dialog.folds, "2")
        press(dialog, "Add and Execute")

    iris.click("learn")
    iris.in_dialog("Ctrl+E", compare)
    iris.wait()
    assert len(fits) == 3
    iris.press("F8")
    iris.press("F7")
    iris.wait()
    assert len(fits) == 5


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


def test_the_report_executes_first_and_offers_to_open(search, tmp_path, monkeypatch):
    opened, page = [], tmp_path / "iris.html"
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    with search.answering(page):
        search.press("Ctrl+R")
    search.qtbot.waitUntil(lambda: "report" in search.editor.notices.texts, timeout=120_000)
    text = page.read_text(encoding="utf-8")
    assert search.status("score").caption in text
    assert (text.count('class="region"'), text.count('class="flow"')) == (2, 1)
    search.click_button("Open in Browser")
    assert [url.toLocalFile() for url in opened] == [page.as_posix()]
