"""Wrong files, full disks and vanished folders: each is told, and nothing is lost."""

import errno
import os
import shutil
import sys
from pathlib import Path

import pytest

from kernelflow_gui.document.status import Light
from tests.support import full_disk

LATER = "format: 2\nnodes: {}\n"
NO_ROOM = os.strerror(errno.EFBIG)


def relabel(user, text="Hours of work"):
    user.click("learn")
    user.enter(text, after="F2")


def told(user):
    notices = [*user.window.notices.texts.values(), *user.editor.notices.texts.values()]
    return " ".join([*notices, user.window.bench.outputs.news.message.text()])


def test_a_save_on_a_full_disk_keeps_the_file_and_the_changes(iris, tmp_path):
    file = iris.editor.document.file
    before, files = file.read_bytes(), set(tmp_path.iterdir())
    relabel(iris)
    with full_disk(), iris.answering("Save"):
        iris.press("Ctrl+Q")
    assert iris.window.isVisible()
    assert f"Cannot save {file}: {NO_ROOM}" in told(iris)
    assert (file.read_bytes(), set(tmp_path.iterdir())) == (before, files)
    with iris.answering(tmp_path / "elsewhere.v2"):
        iris.click_button("Save As…")
    assert "Hours of work" in (tmp_path / "elsewhere.v2.yaml").read_text()


def test_an_autosave_on_a_full_disk_keeps_the_last_draft(iris, private_home):
    def drafts():
        return [file.read_text() for file in private_home.glob("recovery/[!.]*.json")]

    relabel(iris)
    iris.editor.autosave.update()
    iris.qtbot.waitUntil(lambda: len(drafts()) == 1)
    before = drafts()
    with full_disk():
        relabel(iris, "More work")
        iris.qtbot.waitUntil(lambda: NO_ROOM in told(iris))
    assert drafts() == before
    assert "More work" in iris.text


@pytest.mark.parametrize(
    ("way", "name"),
    [
        ("export_svg", "old.svg"),
        ("export_png", "old.png"),
        ("report", "old.html"),
        *(("Export these rows…", f"old.{suffix}") for suffix in ("csv", "xlsx", "parquet")),
        ("Export the whole plot…", "old.pdf"),
    ],
)
def test_an_export_on_a_full_disk_keeps_the_old_file(iris, tmp_path, way, name):
    (tmp_path / name).write_text("old")
    iris.select("read")
    if "plot" in way:
        iris.enter("histogram", after="Ctrl+.")
    iris.execute_all()
    with full_disk():
        with iris.answering(tmp_path / name, "&Yes"):
            action = iris.window.menus.actions.get(way)
            action.trigger() if action else iris.click_button(way)
        iris.qtbot.waitUntil(lambda: NO_ROOM in told(iris), timeout=60_000)
    assert "Unexpected" not in told(iris)
    assert [file.read_text() for file in tmp_path.glob("*old*")] == ["old"]


def test_a_later_format_is_refused_by_name_and_never_replaced(iris, tmp_path):
    own, other = iris.editor.document.file, tmp_path / "later.yaml"
    other.write_text(LATER)
    iris.drop_file(other)
    assert "later.yaml" in told(iris)
    assert "Upgrade Kernelflow" in told(iris)
    with iris.answering(other, "&Yes"):
        iris.press("Ctrl+Shift+S")
    assert "later.yaml is in the format of a later" in told(iris)

    own.write_text(LATER)
    iris.qtbot.waitUntil(lambda: "iris_svm.yaml has changed and cannot be read" in told(iris))
    assert iris.editor.document.modified
    iris.press("Ctrl+S")
    assert "iris_svm.yaml is in the format of a later" in told(iris)
    assert own.read_text() == other.read_text() == LATER


def test_a_read_only_file_is_not_replaced(iris, monkeypatch):
    relabel(iris)
    monkeypatch.setattr(os, "access", lambda *_: False)  # For root, no file is read-only.
    iris.press("Ctrl+S")
    assert "iris_svm.yaml is read-only" in told(iris)
    assert "Hours of work" not in iris.editor.document.file.read_text()


def test_every_wrong_file_of_a_drop_is_named(iris, tmp_path):
    (tmp_path / "bad.yaml").write_text("nodes: [")
    (tmp_path / "photo.png").write_bytes(b"\x89PNG")
    names = ["bad.yaml", "photo.png", "data", "data/iris.csv"]
    iris.drop_files([tmp_path / name for name in names])
    bad, photo, folder = iris.window.notices.texts["open"].splitlines()
    assert "not valid YAML" in bad
    assert "photo.png: This is neither" in photo
    assert "data: This is a folder" in folder
    assert iris.workflow.nodes["csv_reader"].settings == {"path": "data/iris.csv"}
    iris.drop_file(tmp_path / "penguins.yaml")
    assert not iris.window.notices.texts


def test_a_dropped_file_gets_its_own_reader_unless_it_is_a_workflow(iris, tmp_path):
    texts = {"a.json": '[{"nodes": 1}]', "a.arff.gz": "", "a.zip": "", "w.json": '{"nodes": {}}'}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    iris.drop_files([tmp_path / name for name in list(texts)[:3]])
    assert list(iris.workflow.nodes)[-3:] == ["json_reader", "arff_reader", "csv_reader"]
    iris.drop_file(tmp_path / "w.json")
    assert iris.editor.document.file.name == "w.json"


def test_a_workflow_whose_folder_vanishes_is_saved_again(user, tmp_path):
    folder = shutil.copytree(tmp_path / "data", tmp_path / "Mes données & co" / "data").parent
    user.open(file := folder / shutil.copy(tmp_path / "iris_svm.yaml", folder))
    user.execute_all()
    before = file.read_bytes()
    shutil.rmtree(folder)
    user.qtbot.waitUntil(lambda: "no longer on disk" in told(user))
    user.qtbot.waitUntil(lambda: not user.lights(Light.DONE))
    with user.answering("Save"):
        user.press("Ctrl+W")
    assert file.read_bytes() == before


@pytest.mark.skipif(sys.platform == "win32", reason="The current folder cannot be deleted there.")
def test_new_work_is_run_and_saved_though_the_current_folder_vanishes(user, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    user.click_button("New workflow")
    shutil.rmtree(user.editor.document.folder)
    user.qtbot.waitUntil(lambda: Path().samefile(Path.home()))
    user.enter("generator", after="Ctrl+.")
    user.execute_all()
    assert user.lights(Light.DONE) == {"data_generator"}
    with user.answering(elsewhere / "kept.yaml"):
        user.press("Ctrl+S")
    assert "data_generator" in (elsewhere / "kept.yaml").read_text()
