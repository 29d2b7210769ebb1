"""Pinned rows: a split that is read from a file instead of drawn."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from kernelflow.extend import FileError, Metrics, NodeError, Summary, counted
from kernelflow.extend.provisional import decoded

METRICS = {"pinned": "True where the rows were pinned instead of drawn."}


def read_pins(path: Path, row_count: int, allowed: list[str]) -> NDArray[np.intp]:
    """For each row, the position in `allowed` of its line in the file, which has a header."""
    pins = " ".join(decoded(path.read_bytes(), "replace").lower().splitlines()[1:]).split()
    places = {pin: place for place, pin in enumerate(allowed)}
    if stray := next((pin for pin in pins if pin not in places), None):
        raise FileError(
            f"{path.name} has '{stray[:40]}', but each line must be from {allowed[0]} to "
            f"{allowed[-1]}. Correct it, or remove 'pinned' to draw the rows anew.",
            "pinned",
        )
    if len(pins) != row_count:
        raise NodeError(
            f"{path.name} pins {counted(len(pins), 'row')}, but the table has {row_count:,}. "
            "Remove 'pinned' to draw the rows anew.",
            "pinned",
        )
    return np.array([places[pin] for pin in pins], np.intp)


def pinned_summary(metrics: Metrics) -> Summary | None:
    facts = {"To draw them anew": "remove the setting 'pinned'"}
    return Summary("Pinned rows", facts) if metrics.get("pinned") else None
