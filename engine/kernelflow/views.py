"""Views: a node's results as a matplotlib figure, for the canvas, a file and the report alike."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from kernelflow.files import replacing
from kernelflow.table import Table

if TYPE_CHECKING:
    from matplotlib.collections import Collection
    from matplotlib.figure import Figure

VIEW_SUFFIXES = (".png", ".svg", ".pdf")
# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#8C8C8C")

_LINKED_ROWS = "_kernelflow_rows"
# matplotlib's style is global.
_DRAWING = threading.RLock()


@dataclass(frozen=True)
class Scene:
    """What a view draws from: an executed node, with its inputs and results."""

    node: Any
    inputs: Mapping[str, Any]
    outputs: Mapping[str, Any]
    metrics: Mapping[str, Any]


@dataclass(frozen=True)
class View:
    description: str
    draw: Callable[["Figure", Scene], None]
    # Whether the picture is the point of its node, and so comes before the outputs.
    primary: bool = False
    # A quicker way from a drawn figure to that of another scene, for when a slider is dragged. It
    # may change titles, lines, patches and collections. If more must change, it returns False.
    renew: Callable[["Figure", Scene], bool] | None = None


def link_rows(points: "Collection", rows: Table) -> None:
    """Say that a scatter's points are these rows, in order. The window lets users pick them."""
    vars(points)[_LINKED_ROWS] = rows


def linked_rows(points: "Collection") -> Table | None:
    return vars(points).get(_LINKED_ROWS)


@contextmanager
def plot_style(ink: str = "#24292F", paper: str = "#FFFFFF") -> Iterator[None]:
    """Our look. Figures must be both drawn and rendered inside it, since ticks are made late."""
    import matplotlib
    from cycler import cycler

    inked = ("text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color")
    style: Any = {
        **dict.fromkeys(inked, ink),
        **dict.fromkeys(("figure.facecolor", "axes.facecolor"), paper),
        "axes.prop_cycle": cycler(color=COLORS),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.titlelocation": "left",
        "font.size": 9,
        "legend.frameon": False,
        # A column may be called $x$.
        "text.parse_math": False,
        # The same figure gives the same file.
        "svg.hashsalt": "kernelflow",
    }
    with _DRAWING, matplotlib.rc_context(style):
        yield


def render_view(view: View, scene: Scene, file: IO[bytes], suffix: str) -> None:
    from matplotlib.figure import Figure

    with plot_style():
        figure = Figure((6.4, 4.4), layout="constrained")
        view.draw(figure, scene)
        undated = {".svg": {"Date": None, "Creator": None}, ".pdf": {"CreationDate": None}}
        figure.savefig(file, format=suffix[1:], dpi=150, metadata=undated.get(suffix))


def export_view(view: View, scene: Scene, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        render_view(view, scene, file, path.suffix.lower())
