"""The pictures of k-Means."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kernelflow.extend import Scene, Table, counted
from kernelflow.extend.provisional import Floats, fitted
from kernelflow_ml.methods.principal_axes import principal_axes
from kernelflow_ml.resources import Resources
from kernelflow_ml.team import assemble
from kernelflow_nodes.drawing import add_legend, add_title, draw_points, groups_of, ink
from kernelflow_nodes.modelling.clusters import cluster_names

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_POINTS = 5000
# The plane is fitted to at most so many cells, to keep drawing quick.
_MOST_CELLS = 200_000
_INCHES_PER_ROW, _INCHES_PER_COLUMN = 0.2, 0.42


def draw_clusters(figure: "Figure", scene: Scene) -> None:
    model, axes = scene.outputs["model"], figure.add_subplot()
    rows, column = _clustered(scene), model.column
    notes = []
    if len(rows) > _MOST_POINTS:
        notes.append(f"A sample of {_MOST_POINTS:,} of the {len(rows):,} rows.")
        rows = rows.take(np.random.default_rng(0).choice(len(rows), _MOST_POINTS, replace=False))
    x, centres, labels = rows.numbers(model.spec.features), model.centres, model.spec.features
    names = list(cluster_names(len(centres)))
    groups = list(groups_of(rows, column, names))
    if len(labels) == 1:
        codes = np.argmax([group.rows for group in groups], axis=0)
        x, centres = np.c_[x, codes], np.c_[centres, np.arange(len(centres))]
        labels = (*labels, "Cluster")
        axes.yaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    elif len(labels) > 2:
        notes.append(f"Seen along the first principal components of the {len(labels):,} features.")
        x, centres, labels = _on_plane(x, centres)
    points = draw_points(axes, rows, x[:, 0], x[:, 1], groups)
    style: Any = {"marker": "X", "color": ink(), "edgecolors": axes.get_facecolor(), "zorder": 4}
    crosses = axes.scatter(centres[:, 0], centres[:, 1], 110 if len(centres) < 20 else 30, **style)
    legend = [(one, f"{n}: {model.sizes[n]:,}") for n, (one, _) in enumerate(points)]
    axes.set(xlabel=labels[0], ylabel=labels[1])
    add_legend(axes, legend, "Cluster: rows", [(crosses, "Centre")])
    add_title(
        axes, f"{counted(len(centres), 'cluster')} of {counted(sum(model.sizes), 'row')}", notes
    )


def draw_centres(figure: "Figure", scene: Scene) -> None:
    model, axes = scene.outputs["model"], figure.add_subplot()
    features, sizes = model.spec.features, np.array(model.sizes)
    x = _clustered(scene).numbers(features)
    offsets = (model.centres - x.mean(axis=0)) / np.where(np.ptp(x, axis=0), x.std(axis=0), np.inf)
    width, height = figure.get_size_inches()
    shown = _largest(sizes @ offsets**2, (height - 1.3) / _INCHES_PER_ROW)
    clusters = _largest(sizes, (0.7 * width - 0.9) / _INCHES_PER_COLUMN)
    notes = []
    if len(clusters) < len(sizes):
        notes.append(f"The largest {len(clusters)} of {len(sizes):,} clusters.")
    if len(shown) < len(features):
        notes.append(f"The {len(shown)} of {len(features):,} features that differ most.")
    add_title(axes, "The centres", ["\n".join(notes)] if notes else [])
    offsets = offsets[np.ix_(clusters, shown)].T
    image = axes.imshow(offsets, cmap="RdBu_r", vmin=-2, vmax=2, aspect="auto")
    figure.colorbar(image, label="Deviations from the mean", extend="both", ticks=range(-2, 3))
    for (row, column), offset in np.ndenumerate(offsets):
        value = model.centres[clusters[column], shown[row]]
        text = (
            f"{value:.0f}"
            if 100 <= abs(value) < 1e5
            else f"{value:.{3 if abs(value) >= 1 else 2}g}"
        )
        color = "white" if abs(offset) > 1.2 else "black"
        size = 8 if len(clusters) < 5 else 6
        axes.text(column, row, text, ha="center", va="center", color=color, size=size)
    axes.set_xticks(range(len(clusters)), [f"{n}\n{sizes[n]:,}" for n in clusters], size=8)
    axes.set_yticks([])
    letters = width * 4.5
    axes.set_yticks(range(len(shown)), [fitted(features[n], letters) for n in shown], minor=True)
    axes.tick_params(which="both", length=0, labelsize=8)
    axes.spines[:].set_visible(False)
    axes.set_xlabel("Cluster, and its rows")


def _largest(values: Floats, room: float) -> Any:
    """The places of as many as there is room for, in their own order."""
    return np.sort(np.argsort(-values, kind="stable")[: max(int(room), 2)])


def _clustered(scene: Scene) -> Table:
    table: Table = scene.outputs["table"]
    return table.take(~table.gaps([scene.outputs["model"].column]))


def _on_plane(x: Floats, centres: Floats) -> tuple[Floats, Floats, list[str]]:
    some = x[:: max(min(x.size // _MOST_CELLS, len(x) // 20), 1)]
    with assemble(Resources(1)) as team:
        found = principal_axes(some if len(some) > 1 else np.r_[some, some], team)
    plane, shares = found.directions[:2].T, found.variances / (found.variances.sum() or 1)
    labels = [f"PC{n + 1} ({shares[n]:.0%} of the variance)" for n in range(2)]
    return (x - found.means) @ plane, (centres - found.means) @ plane, labels
