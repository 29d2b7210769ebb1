"""A KNIME workflow is opened by importing it."""

from kernelflow_gui.document.status import Light
from kernelflow_gui.window.importing import ReportDialog
from tests.knime.building import reading
from tests.support import data


def knime_archive(folder):
    flow, read = reading(folder, data("iris"))
    flow.add("CacheNodeFactory", {}, flow.add("PivotNodeFactory", {"text": "${x}"}, read))
    return flow.save(folder)


def test_a_dropped_archive_is_imported_beside_itself_and_reported(iris, tmp_path):
    with iris.answering("Import") as asked:
        iris.drop_file(knime_archive(tmp_path))
    assert str(tmp_path / "flow") in asked[0]
    iris.qtbot.waitUntil(lambda: len(iris.window.editors) == 2, timeout=60_000)
    assert iris.editor.document.file == tmp_path / "flow" / "workflow.yaml"
    report = iris.window.findChild(ReportDialog)
    assert "pivot_2: Kernelflow has no counterpart" in report.text.toPlainText()
    report.close()
    iris.editor.execution.execute(iris.editor.node_ids)
    iris.wait()
    assert iris.status("csvtablereader_1").light is Light.DONE
    assert iris.status("pivot_2").caption == "Placeholder"
    assert "'pivot_2' is a placeholder" in iris.status("cache_3").detail


def test_opening_an_archive_can_be_cancelled(user, tmp_path):
    with user.answering(knime_archive(tmp_path), "Cancel"):
        user.press("Ctrl+O")
    assert not (tmp_path / "flow").exists()
