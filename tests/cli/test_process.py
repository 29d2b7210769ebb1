"""What only a real process can show."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import kernelflow
from kernelflow.cli.app import build_app
from tests.support import IRIS_WORKFLOW, SEARCH, run_yaml

COMMAND = [sys.executable, "-m", "kernelflow"]


def test_the_iris_run_imports_neither_qt_nor_numba():
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], "run", IRIS_WORKFLOW]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"PyQt6", "numba", "matplotlib", "sklearn"}


@pytest.mark.parametrize("encoding", ["latin-1", "cp437"])
def test_a_terminal_that_is_not_utf8_shows_all_that_it_can(tmp_path, encoding):
    (tmp_path / "w.yaml").write_text(
        "nodes: {t: {type: table_creator, settings: {columns: [Größe], rows: [[花]]}}}", "utf-8"
    )
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    arguments = [*COMMAND, "inspect", tmp_path / "w.yaml", "t"]
    shown = subprocess.run(arguments, capture_output=True, env=environment, check=True).stdout
    assert "Größe".encode(encoding) in shown
    assert rb"\u82b1" in shown


def test_arguments_arrive_as_typed_but_for_the_home_folder(tmp_path):
    (tmp_path / "w.yaml").write_text(
        "nodes: {t: {type: table_creator, settings: {columns: [a], rows: [[b]]}}}"
    )
    environment = os.environ | dict.fromkeys(("HOME", "USERPROFILE"), str(tmp_path))
    arguments = [*COMMAND, "inspect", "~/w.yaml", "t", "--set", "t.rows=[[a %HOME% $HOME]]"]
    shown = subprocess.run(arguments, capture_output=True, env=environment, check=True).stdout
    assert b"a %HOME% $HOME" in shown


def test_a_closed_pipe_does_not_stop_the_work(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    arguments = [*COMMAND, "run", IRIS_WORKFLOW, "--export", f"predict={tmp_path / 'out.csv'}"]
    status = subprocess.call(arguments, stdout=writing, stderr=writing)
    os.close(writing)
    assert (status, len(pd.read_csv(tmp_path / "out.csv"))) == (0, 45)


def test_a_run_needs_no_streams_at_all(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert build_app()(["run", str(IRIS_WORKFLOW)], standalone_mode=False) == 0
    sys.stdout.close()
    sys.stderr.close()


def test_runs_at_the_same_time_share_a_cache(examples, executions):
    alone = run_yaml(examples, SEARCH)["search"].metrics
    arguments = [*COMMAND, "run", "w.yaml", "--json", "--quiet", "--cache", "a caché"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    runs = [subprocess.Popen(arguments, cwd=examples, **pipes) for _ in range(2)]
    for output, messages in [run.communicate() for run in runs]:
        assert json.loads(output)["nodes"]["search"]["metrics"] == alone
        assert b"could not be kept" not in messages
    executions.clear()
    assert kernelflow.load(examples / "w.yaml", cache=examples / "a caché").run().ok
    assert not executions


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_ends_a_long_fit_with_status_130(tmp_path):
    noise = np.random.default_rng(0).normal(size=(150_000, 4)).round(3)
    table = pd.DataFrame(noise[:, :3]).add_prefix("x").assign(species=noise[:, 3] > 0)
    table.to_csv(tmp_path / "noise.csv", index=False)
    arguments = [*COMMAND, "run", IRIS_WORKFLOW, "--json", "--set", "read.path=noise.csv"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(arguments, cwd=tmp_path, text=True, **pipes) as process:
        assert any(line.startswith("learn") and "%" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate(timeout=60)
    nodes = json.loads(output)["nodes"]
    assert process.returncode == 130
    assert (nodes["read"]["state"], nodes["learn"]["state"]) == ("executed", "cancelled")
    assert "Traceback" not in messages


STUCK_WRITER = """
import os, signal, time
from kernelflow.cli import main
from kernelflow.tables import delimited

def stuck(*_):
    while True:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(0.2)

delimited._lines = stuck
main()
"""


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_during_a_write_keeps_the_old_file_and_leaves_no_draft(tmp_path):
    (tmp_path / "out.csv").write_text("old")
    (tmp_path / "w.yaml").write_text(
        "nodes: {t: {type: table_creator, settings: {columns: [x], rows: [[1]]}},"
        " w: {type: csv_writer, inputs: {table: t}, settings: {path: out.csv}}}"
    )
    arguments = [sys.executable, "-c", STUCK_WRITER, "run", "w.yaml"]
    assert subprocess.run(arguments, cwd=tmp_path, capture_output=True).returncode == 130
    assert sorted(file.name for file in tmp_path.iterdir()) == ["out.csv", "w.yaml"]
    assert (tmp_path / "out.csv").read_text() == "old"
