"""`kernelflow edit`. Every command loads this module, so Qt is imported only once it is called."""

import gc
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from kernelflow.errors import Problem, WorkflowError
from kernelflow_gui.qt_advice import qt_advice

NO_DISPLAY = (
    "There is no display to open a window on. Start Kernelflow from a desktop, connect with "
    "`ssh -X`, or install xvfb for a virtual one. `kernelflow run` and "
    "`kernelflow edit --screenshot FILE.png` need no display."
)


def edit(
    workflow: Annotated[Path | None, typer.Argument(help="The workflow to open.")] = None,
    screenshot: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE.png", help="Execute the workflow, save a picture of the window and exit."
        ),
    ] = None,
) -> None:
    """Open the canvas."""
    if screenshot and screenshot.suffix.lower() != ".png":
        raise WorkflowError([Problem("A screenshot is a PNG. End its name in .png.", screenshot)])
    if sys.platform not in ("win32", "darwin"):  # Those two always have a display.
        if screenshot:
            os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
        elif not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
            raise WorkflowError([Problem(NO_DISPLAY)])
    try:
        import PyQt6.QtWidgets  # noqa: F401
    except ImportError as error:
        raise WorkflowError([Problem(f"Qt cannot be loaded: {error}. {qt_advice()}")]) from error

    gc.disable()  # Starting makes no garbage to look for. The window turns it on again.
    from kernelflow_gui import application

    if screenshot:
        raise typer.Exit(0 if application.take_screenshot(workflow, screenshot) else 1)
    raise typer.Exit(application.run(workflow))
