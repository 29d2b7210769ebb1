"""Damaged and unsafe archives are refused with a reason, and nothing is written."""

import gzip
import io
import os
import zipfile

import pytest

from kernelflow_nodes.knime import archive, graph, stored_tables
from tests.knime.building import Flow, csv_settings, data_zip, reading, xml, zipped
from tests.support import command, data, full_disk, memory_cap

ENTITIES = b'<!DOCTYPE c [<!ENTITY a "aa">]><config key="c"><entry key="k" value="&a;"/></config>'
EMPTY = xml({"nodes": {}})


def listing(file):
    return xml({"nodes": {"node_1": {"id": 1, "node_settings_file": file}}})


def claiming(size, count):
    """An archive whose list of files has such large ones."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as zipper:
        for number in range(count):
            zipper.writestr(f"a/{number}", b"")
            zipper.filelist[-1].file_size = size
    return content.getvalue()


def bzipped():
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_BZIP2) as zipper:
        zipper.writestr("a/workflow.knime", EMPTY)
    return content.getvalue()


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
        (zipped({"a/workflow.knime": b"<a/>" * 4_000_001}), "more than 4,000,000 tags"),
        (claiming(2**30, 5), "unpacks to more than 4,096 MB"),
        (bzipped(), "export the workflow as a .knwf"),
        (zipped({"a/workflow.knime": EMPTY, "C:\\x": b""}), "leads out of the workflow"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_it_is_refused(tmp_path, content, message):
    (tmp_path / "x.knwf").write_bytes(content)
    with memory_cap(200):
        printed = command("import", tmp_path / "x.knwf", "-o", tmp_path / "out")
    assert printed.exit_code == 2
    assert message in printed.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["x.knwf"]


@pytest.mark.parametrize(
    ("module", "limit"), [(archive, "MAX_FILES"), (graph, "MAX_CONNECTIONS"), (graph, "MAX_NODES")]
)
def test_limits(tmp_path, monkeypatch, module, limit):
    flow, read = reading(tmp_path, data("iris"))
    flow.add("CacheNodeFactory", {}, read, read)
    monkeypatch.setattr(module, limit, 1)
    printed = command("import", flow.save(tmp_path), "-o", tmp_path / "out")
    assert printed.exit_code == 2
    assert "more than" in printed.stderr


@pytest.mark.parametrize(
    ("fault", "content"),
    [
        ("is damaged", None),
        ("is damaged", b"\x82SNAPPY".ljust(16) + b"\0\0\0\5\xff\xff\xff\xff\1"),
        ("larger than 512 MB", gzip.compress(bytes(2**20)) * 4000),
        ("more than 20,000,000 cells", gzip.compress(b"\x80a" * 10**6) * 21),
        ("No more stored tables", b""),
    ],
    ids=range(5),
)
def test_a_bad_stored_table_or_node_costs_only_itself(tmp_path, monkeypatch, fault, content):
    flow = Flow()
    read = flow.add("CSVTableReaderNodeFactory", csv_settings())
    flow.store(read, data("iris")[:1])
    stored = b"PK" if content is None else data_zip(content, [])
    flow.files[f"{flow.folders[read]}/port_1/data.zip"] = stored
    if "No more" in fault:
        monkeypatch.setattr(stored_tables, "MAX_ALL_CELLS", -1)
    broken = flow.add("CacheNodeFactory", {}, read)
    flow.files[f"{flow.folders[broken]}/settings.xml"] = b"<config"
    with memory_cap(300):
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
    (tmp_path / "private.csv").write_text("secret\n1\n")
    absolute = (tmp_path / "private.csv").as_posix()
    flow.add("CSVTableReaderNodeFactory", csv_settings(absolute, "RELATIVE", "knime.workflow"))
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


def test_metanodes_as_deep_as_allowed_open_and_run(tmp_path):
    inner = Flow()
    inner.connect(inner.add("CacheNodeFactory", {}, (-1, 0)), (-1, 0))
    for _ in range(graph.MAX_NESTING - 1):
        inner, deeper = Flow(), inner
        inner.connect((inner.metanode("Deep", deeper, (-1, 0)), 0), (-1, 0))
    flow, read = reading(tmp_path, data("iris"))
    outermost = flow.metanode("Deep", inner, read)
    assert len(flow.imported(tmp_path).table(outermost)) == 150


def test_very_long_settings_get_a_file_of_their_own(tmp_path):
    flow = Flow()
    node = flow.add("ScriptNodeFactory", {"code": "x" * 11_000_000})
    done = flow.imported(tmp_path)
    assert (done.folder / done.entry(node).settings["original"]["file"]).stat().st_size > 11_000_000


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("is_new", [True, False])
def test_a_full_disk_leaves_the_folder_as_it_was(tmp_path, is_new):
    source, folder = reading(tmp_path, data("iris"))[0].save(tmp_path), tmp_path / "a" / "b"
    if not is_new:
        command("import", source, "-o", folder)
    before = contents(tmp_path), set(tmp_path.rglob("*"))
    with full_disk():
        printed = command("import", source, "-o", folder, "--overwrite")
    assert printed.exit_code == 2
    assert "The import failed: File too large" in printed.stderr
    assert (contents(tmp_path), set(tmp_path.rglob("*"))) == before


def test_no_folder_of_an_import_is_ever_private(tmp_path, monkeypatch):
    """On Windows, files made in such a folder keep its access list when they are moved out."""
    source, modes, make = reading(tmp_path, data("iris"))[0].save(tmp_path), set(), os.mkdir

    def watched(path, mode=0o777):
        modes.add(mode)
        make(path, mode)

    monkeypatch.setattr(os, "mkdir", watched)
    for _ in ("into a new folder", "over it"):
        assert command("import", source, "-o", tmp_path / "out", "--overwrite").exit_code == 0
    assert modes == {0o777}
    assert not list(tmp_path.rglob(".import-*"))


def test_a_kill_at_any_step_would_leave_each_file_old_or_new(tmp_path, monkeypatch):
    source, folder = reading(tmp_path, data("iris"))[0].save(tmp_path), tmp_path / "out"
    command("import", source, "-o", folder)
    new, states, rename = contents(folder), [], os.replace
    for path in new:
        path.write_bytes(b"old")

    def watched(*paths):
        states.append({path: path.read_bytes() for path in new})
        rename(*paths)

    monkeypatch.setattr(os, "replace", watched)
    command("import", source, "-o", folder, "--overwrite")
    assert contents(folder) == new
    assert all(state[path] in (b"old", new[path]) for state in states for path in new)
    assert [path.name for path in new if states[-1][path] == b"old"] == ["workflow.yaml"]
