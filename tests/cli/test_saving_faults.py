"""Whatever goes wrong with a save, the old file stays whole."""

import os
import signal
import subprocess
import sys

import pytest

from kernelflow.extend import Writer
from kernelflow.registry import catalogue
from tests.support import ROOT, command, full_disk

saves = pytest.importorskip("tests.cli.saves", reason="Windows cannot limit the size of files")


@pytest.fixture
def folder(examples, monkeypatch):
    monkeypatch.chdir(examples)
    saves.prepare(examples)
    return examples


def test_every_writer_is_tried():
    writers = {name for name, node in catalogue()[0].items() if issubclass(node, Writer)}
    # A database is no file, and tests/databases has its failed writes.
    assert writers == {"sql_writer", *(kind for kind, _ in saves.WRITERS.values())}


@pytest.mark.parametrize("file", saves.COMMANDS)
def test_a_full_disk_spares_the_old_file(folder, file):
    assert saves.save(file).exit_code == 0
    whole, before = (folder / file).read_bytes(), set(folder.iterdir())
    assert whole != saves.OLD
    with full_disk():
        result = saves.save(file)
    assert result.exit_code == 1
    assert file in result.stderr
    assert "File too large" in result.stderr
    assert "Unexpected" not in result.stderr
    assert ((folder / file).read_bytes(), set(folder.iterdir())) == (whole, before)


def test_a_full_disk_spares_a_workflow(folder):
    with pytest.raises(OSError, match=r"saved\.yaml"), full_disk():
        saves.save("saved.yaml")
    assert (folder / "saved.yaml").read_bytes() == saves.OLD


def test_a_full_disk_costs_the_cache_but_not_the_run(folder):
    with full_disk():
        result = command("run", "iris_svm.yaml", "--cache", "cache")
    assert result.exit_code == 0
    assert "could not be kept in cache" in result.stderr
    assert not list((folder / "cache").iterdir())


def test_a_kill_spares_the_old_file(folder):
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONDONTWRITEBYTECODE": "1"}
    killed = subprocess.check_output([sys.executable, "-m", "tests.cli.saves"], env=environment)
    assert list(map(int, killed.split())) == [signal.SIGXFSZ] * len(saves.FILES)
    assert {(folder / file).read_bytes() for file in saves.FILES} == {saves.OLD}


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.mkdir(), "It is a folder"),
        (lambda path: os.mkfifo(path), "It is a pipe or a device"),
        (lambda path: path.touch(0o444), "The file is read-only"),
    ],
)
def test_what_is_no_writable_file_is_not_replaced(folder, make, words):
    make(folder / "taken.csv")
    before = (folder / "taken.csv").stat()
    result = command("run", "csv_writer.yaml", "--set", "last.path=taken.csv")
    assert result.exit_code == 1
    assert words in result.stderr
    assert (folder / "taken.csv").stat() == before


def test_a_link_is_written_through_and_a_long_name_works(folder):
    name = "x" * 250 + ".csv"
    (folder / "link.csv").symlink_to(name)
    assert command("run", "iris_svm.yaml", "--export", "predict=link.csv").exit_code == 0
    assert (folder / "link.csv").is_symlink()
    assert (folder / name).read_text().startswith("sepal_length")


@pytest.mark.parametrize("link", [os.link, os.symlink])
@pytest.mark.parametrize(
    "arguments",
    [
        ["run", "csv_writer.yaml", "--set", "last.path=other.csv"],
        ["run", "iris_svm.yaml", "--export", "predict=other.csv"],
        ["report", "iris_svm.yaml", "-o", "other.html"],
    ],
)
def test_an_input_is_not_overwritten_under_another_name(folder, link, arguments):
    for name in ("other.csv", "other.html"):
        link(folder / "data" / "iris.csv", folder / name)
    result = command(*arguments)
    assert result.exit_code == 2
    assert "is read by 'read'" in result.stderr


def test_an_export_does_not_replace_what_a_writer_writes(folder):
    result = command("run", "csv_writer.yaml", "--export", "read=out.csv")
    assert result.exit_code == 2
    assert "out.csv is written by 'last'" in result.stderr
