"""`kernelflow edit`, where a window cannot simply open."""

import os
import subprocess
import sys

import pytest
from PyQt6.QtCore import QProcess
from PyQt6.QtGui import QImage

from kernelflow import WorkflowError
from kernelflow.workflow.examples import examples_folder
from kernelflow_gui.application import compiling_ahead
from kernelflow_gui.command import edit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere there is a display.")
DISPLAYS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def run_edit(*arguments, **variables):
    environment = {name: value for name, value in os.environ.items() if name not in DISPLAYS}
    command = [sys.executable, "-c", "from kernelflow.cli import main; main()", "edit", *arguments]
    return subprocess.run(
        command, env=environment | variables, capture_output=True, text=True, timeout=120
    )


def test_a_screenshot_needs_no_display(tmp_path):
    done = run_edit(examples_folder() / "iris_svm.yaml", "--screenshot", tmp_path / "w.png")
    assert (done.returncode, done.stderr) == (0, "")
    assert QImage(str(tmp_path / "w.png")).width() == 1366


def test_without_a_display_it_says_what_to_do(monkeypatch):
    for name in DISPLAYS:
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(WorkflowError, match="no display"):
        edit()


def test_without_qts_libraries_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "PyQt6.QtWidgets", None)
    with pytest.raises(WorkflowError, match="apt install libegl1"):
        edit()


@pytest.mark.parametrize("platform", ["win32", "darwin"])
def test_windows_and_a_mac_are_not_told_to_use_apt(monkeypatch, platform):
    monkeypatch.setitem(sys.modules, "PyQt6.QtWidgets", None)
    monkeypatch.setattr(sys, "platform", platform)
    with pytest.raises(WorkflowError) as caught:
        edit()
    assert 'pip install --force-reinstall "pyqt6<' in str(caught.value)
    assert "apt" not in str(caught.value)


def test_a_platform_that_does_not_load_is_explained_and_does_not_abort():
    done = run_edit(QT_QPA_PLATFORM="absent")
    assert done.returncode == 2
    assert "libxcb-cursor0" in done.stderr


def test_the_solver_is_compiled_behind_the_window_and_not_after_it(qtbot, tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "numpy.py").write_text("raise SystemExit")  # The user's folder is no library.
    with compiling_ahead() as process:
        qtbot.waitUntil(lambda: any(tmp_path.glob("cache/**/*.nbc")), timeout=100_000)
    assert process.state() == QProcess.ProcessState.NotRunning
