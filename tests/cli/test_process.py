"""What only a real process can show."""

import json
import os
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from tests.support import IRIS_WORKFLOW

COMMAND = [sys.executable, "-m", "kernelflow"]


def test_the_iris_run_imports_neither_qt_nor_numba():
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], "run", IRIS_WORKFLOW]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert not imported & {"PyQt6", "numba", "matplotlib", "sklearn"}


def test_a_terminal_that_is_not_utf8_gets_no_traceback():
    environment = os.environ | {"PYTHONIOENCODING": "latin-1"}
    done = subprocess.run([*COMMAND, "nodes", "svm_learner"], capture_output=True, env=environment)
    assert (done.returncode, done.stderr) == (0, b"")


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
