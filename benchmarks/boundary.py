"""The time from moving a learner's slider to seeing the iris boundary redrawn.

    python benchmarks/boundary.py

Live mode is on, and the boundary is open in its own window. It runs off screen unless
QT_QPA_PLATFORM says otherwise; QT_SCALE_FACTOR=2 draws four times the pixels.
"""

import os
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PyQt6.QtCore import QPoint, Qt
from PyQt6.QtTest import QTest

from kernelflow.workflow.examples import copy_examples
from kernelflow_gui.application import open_window, pause, settle, start_qt
from kernelflow_gui.editing.selection import Selection
from kernelflow_gui.forms.editors.slider import SliderTrack
from kernelflow_gui.inspectors.plots.widget import PlotWidget

MOST_MILLISECONDS = 150
MOVES = 20
LEFT = Qt.MouseButton.LeftButton
BOUNDARY = """\
  boundary:
    type: decision_boundary
    inputs: {model: learn, table: normalize.table}
"""


def wait_until(done: Callable[[], object]) -> None:
    while not done():
        pause(2)


def place(track: SliderTrack, share: float) -> QPoint:
    return QPoint(round(track.width() * share), track.height() // 2)


def time_moves(track: SliderTrack, plot: PlotWidget) -> list[float]:
    """Each move is to a new value, so that no result comes from the cache."""
    times = []
    QTest.mousePress(track, LEFT, pos=place(track, 0.25))
    for move in range(1, MOVES + 1):
        pause(200)
        old, began = plot.picture, time.perf_counter()
        QTest.mouseMove(track, place(track, 0.25 + 0.5 * move / MOVES))
        wait_until(lambda old=old: plot.is_current and plot.picture is not old)
        plot.repaint()
        times.append(1000 * (time.perf_counter() - began))
    QTest.mouseRelease(track, LEFT)
    return times


def pictures_per_second(track: SliderTrack, plot: PlotWidget) -> float:
    """While the hand sweeps on without waiting."""
    pictures, began = [plot.picture], time.perf_counter()
    QTest.mousePress(track, LEFT, pos=place(track, 0.9))
    while (seconds := time.perf_counter() - began) < 2:
        QTest.mouseMove(track, place(track, 0.9 - 0.35 * seconds))
        pause(16)
        if plot.picture is not pictures[-1]:
            pictures.append(plot.picture)
    QTest.mouseRelease(track, LEFT)
    return (len(pictures) - 1) / seconds


def main(folder: Path) -> None:
    copy_examples(folder)
    workflow = folder / "iris_svm.yaml"
    workflow.write_text(workflow.read_text(encoding="utf-8") + BOUNDARY, encoding="utf-8")
    _app = start_qt()
    window = open_window(workflow)
    window.editor.execution.toggle_live()
    settle(window.editor)
    plot = window.bench.open_window("boundary", "plot").page.widget
    window.editor.scene.select(Selection.of("learn"))
    wait_until(lambda: plot.is_current)
    pause(200)
    rows = window.bench.settings.page.form.rows
    sliders = {
        "overlap penalty": rows["overlap_penalty"],
        "sigma": rows["kernel"].editor.form.rows["sigma"],
    }
    for name, row in sliders.items():
        times = time_moves(row.editor.track, plot)
        rate = pictures_per_second(row.editor.track, plot)
        print(
            f"{name}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms "
            f"(at most {MOST_MILLISECONDS}); {rate:.1f} pictures a second in a steady drag"
        )
    wait_until(lambda: window.editor.execution.idle and not plot.busy)
    window.remove_editor(window.editor)


if __name__ == "__main__":
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["KERNELFLOW_HOME"] = scratch
        main(Path(scratch))
