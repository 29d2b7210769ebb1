"""Damaged and unsafe archives are refused with a reason, and nothing is written."""

import pytest

from kernelflow_nodes.knime import archive, graph, row_stream
from tests.knime.building import Flow, csv_settings, reading, xml, zipped
from tests.support import command, data

ENTITIES = b'<!DOCTYPE c [<!ENTITY a "aa">]><config key="c"><entry key="k" value="&a;"/></config>'
EMPTY = xml({"nodes": {}})


def listing(file):
    return xml({"nodes": {"node_1": {"id": 1, "node_settings_file": file}}})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"just text", "not a KNIME workflow"),
        (zipped({"a/readme.txt": b""}), "holds no workflow.knime"),
        (zipped({"a/workflow.knime": EMPTY, "../outside.txt": b""}), "leads out of the workflow"),
        (zipped({"a/workflow.knime": listing("../../settings.xml")}), "leads out of the workflow"),
        (zipped({"a/workflow.knime": ENTITIES}), "declares XML entities"),
        (
            zipped({"a/workflow.knime": listing("s.xml"), "a/s.xml": ENTITIES}),
            "declares XML entities",
        ),
        (zipped({"a/workflow.knime": b"<config>" * 100}), "nested more than 50 deep"),
        (zipped({"a/workflow.knime": listing("workflow.knime")}), "nested more than 15 deep"),
        (zipped({"a/workflow.knime": EMPTY[:-5]}), "not well-formed XML"),
        (zipped({"a/workflow.knime": b" " * (33 * 2**20)}), "exceeds the limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_is_refused(tmp_path, content, message):
    (tmp_path / "x.knwf").write_bytes(content)
    printed = command("import", tmp_path / "x.knwf", "-o", tmp_path / "out")
    assert printed.exit_code == 2
    assert message in printed.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["x.knwf"]


@pytest.mark.parametrize(
    ("module", "limit"), [(archive, "MAX_FILES"), (archive, "MAX_BYTES"), (graph, "MAX_NODES")]
)
def test_limits(tmp_path, monkeypatch, module, limit):
    flow, read = reading(tmp_path, data("iris"))
    flow.add("CacheNodeFactory", {}, read)
    monkeypatch.setattr(module, limit, 1)
    printed = command("import", flow.save(tmp_path), "-o", tmp_path / "out")
    assert printed.exit_code == 2
    assert "more than" in printed.stderr


@pytest.mark.parametrize("fault", ["damaged", "larger than"])
def test_a_bad_stored_table_or_node_costs_only_itself(tmp_path, monkeypatch, fault):
    flow = Flow()
    read = flow.add("CSVTableReaderNodeFactory", csv_settings())
    flow.store(read, data("iris"))
    if fault == "damaged":
        flow.files[f"{flow.folders[read]}/port_1/data.zip"] = b"PK"
    else:
        monkeypatch.setattr(row_stream, "MAX_DATA_BYTES", 1000)
    broken = flow.add("CacheNodeFactory", {}, read)
    flow.files[f"{flow.folders[broken]}/settings.xml"] = b"<config"
    done = flow.imported(tmp_path)
    assert fault in done.report.partition("Not mapped")[0]
    assert "damaged or locked" in done[broken].error


def test_only_data_files_are_copied_from_outside_the_archives_folder(tmp_path):
    (tmp_path / "private.key").write_text("secret\n1\n")
    (downloads := tmp_path / "downloads").mkdir()
    flow = Flow()
    flow.add(
        "CSVTableReaderNodeFactory", csv_settings("../../private.key", "RELATIVE", "knime.workflow")
    )
    flow.add("CSVTableReaderNodeFactory", csv_settings(str(tmp_path / "private.key")))
    assert not (flow.imported(downloads).folder / "data").exists()


def test_an_existing_folder_is_used_only_when_asked(tmp_path):
    flow, _ = reading(tmp_path, data("iris"))
    source, folder = flow.save(tmp_path), tmp_path / "out"
    folder.mkdir()
    for name in ("workflow.yaml", "notes.txt"):
        (folder / name).write_text("mine")
    refused = command("import", source, "-o", folder)
    assert (refused.exit_code, (folder / "workflow.yaml").read_text()) == (2, "mine")
    assert "--overwrite" in refused.stderr
    assert "Mapped 1 of 1 node." in command("import", source, "-o", folder, "--overwrite").stdout
    assert (folder / "notes.txt").read_text() == "mine"
    assert command("run", folder / "workflow.yaml").exit_code == 0
