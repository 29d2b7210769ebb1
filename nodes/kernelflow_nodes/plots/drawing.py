"""The look that the plots share."""

import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernelflow.extend import Table, link_rows
from kernelflow.views import COLORS
from kernelflow_nodes.labels import Label, codes_of, distinct_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# One more than there are colours, so that the pairs take long to repeat.
_MARKERS = "os^DvPX*"
_NOTE_LETTERS_PER_INCH = 15
_LEGEND_ROWS_PER_INCH = 4.6
_LONGEST_LABEL = 32

Legend = list[tuple[Any, str]]


class Group(NamedTuple):
    """The rows of one class, and how they are shown."""

    name: str
    rows: NDArray[np.bool_]
    color: str
    marker: str


def color_of(number: int) -> str:
    return COLORS[number % len(COLORS)]


def marker_of(number: int) -> str:
    return _MARKERS[number % len(_MARKERS)]


def ink() -> Any:
    """The colour of text, which depends on the theme."""
    import matplotlib

    return matplotlib.rcParams["text.color"]


def groups_of(
    table: Table, column: str | None, classes: Sequence[Label] | None = None
) -> Iterator[Group]:
    """A group for each class, and one for the rows without. With no column, one for all."""
    if column is None:
        yield Group("", np.ones(len(table), bool), color_of(0), marker_of(0))
        return
    classes = classes or distinct_labels(table.column(column), "sorted")
    codes = codes_of(table.column(column), classes)
    for code, label in enumerate(classes):
        yield Group(str(label), codes == code, color_of(code), marker_of(code))
    if (codes < 0).any():
        yield Group("missing", codes < 0, COLORS[-1], ".")


def point_size(count: int) -> float:
    """Many points are drawn smaller."""
    return float(np.clip(330 / np.sqrt(max(count, 1)), 8, 32))


def draw_points(axes: "Axes", table: Table, x: Any, y: Any, groups: Sequence[Group]) -> Legend:
    """Draw the rows of `table` at these places."""
    legend = []
    for group in groups:
        points = axes.scatter(
            x[group.rows],
            y[group.rows],
            point_size(len(table)),
            color=group.color,
            marker=group.marker,
            edgecolors=axes.get_facecolor(),
            linewidths=0.4,
            zorder=3,
        )
        link_rows(points, table.take(group.rows))
        legend.append((points, group.name))
    return legend


def draw_rings(axes: "Axes", x: Any, y: Any, among: int) -> Legend:
    """Ring the support vectors."""
    size = point_size(among)
    style: Any = {"facecolors": "none", "edgecolors": ink(), "linewidths": size / 36}
    return [(axes.scatter(x, y, 3.2 * size, zorder=4, **style), "Support vector")]


def add_title(axes: "Axes", title: str, notes: Sequence[str] = ()) -> None:
    """A title, and in smaller type below it what the reader must know."""
    lines = textwrap.wrap(" ".join(notes), _letters_across(axes))
    if lines:
        place: Any = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "bottom"}
        note = axes.annotate("\n".join(lines), (0, 1), (0, 3), size=8, alpha=0.75, **place)
        # The title's padding makes the room; a long note must not squeeze the axes sideways.
        note.set_in_layout(False)
    retitle(axes, title)


def retitle(axes: "Axes", title: str) -> None:
    """Set the title, above any note."""
    lines = sum(note.get_text().count("\n") + 1 for note in axes.texts)
    wrapped = textwrap.fill(title, int(0.9 * _letters_across(axes)))
    axes.set_title(wrapped, y=1, pad=6 + 10 * lines, size=10)


def _letters_across(axes: "Axes") -> int:
    figure: Any = axes.figure
    return max(int((figure.get_figwidth() - 0.7) * _NOTE_LETTERS_PER_INCH), 20)


def add_legend(axes: "Axes", legend: Legend, title: str | None = None) -> None:
    """To the right of the axes, where it hides no point."""
    from matplotlib.collections import PathCollection

    figure: Figure = axes.figure  # type: ignore[assignment]
    if entries := [(handle, _short(name)) for handle, name in legend if name]:
        rows = max(int((figure.get_figheight() - 0.8) * _LEGEND_ROWS_PER_INCH), 4)
        box = axes.legend(
            *zip(*entries, strict=True),
            title=title and _short(title),
            loc="upper left",
            bbox_to_anchor=(1.01, 1),
            borderaxespad=0,
            alignment="left",
            labelspacing=0.4,
            ncols=-(-len(entries) // rows),
        )
        for handle in box.legend_handles:
            if isinstance(handle, PathCollection):  # However small the points, these must be read.
                handle.set_sizes(np.maximum(handle.get_sizes(), point_size(1)))


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else name[: _LONGEST_LABEL - 1] + "…"
