"""The pictures of a Gram matrix."""

from typing import TYPE_CHECKING, Any

import numpy as np

from kernelflow.extend import Scene, counted
from kernelflow.extend.provisional import COLORS
from kernelflow_ml.methods.whole_gram import rounding_level
from kernelflow_nodes.kernels.precomputed import gram_column

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_DRAWN = 600
_MOST_LABELLED = 12
_MOST_MARKED = 100


def draw_heat_map(figure: "Figure", scene: Scene) -> None:
    table = scene.outputs["table"]
    step = -(-len(table) // _MOST_DRAWN)
    ids = table.row_ids[::step]
    gram = table.numbers([gram_column(row) for row in ids])[::step]
    reach = np.abs(gram).max() or 1.0
    # With negative values, 0 must be the neutral colour.
    colors: Any = (
        {"cmap": "RdBu_r", "vmin": -reach} if gram.min() < 0 else {"cmap": "viridis", "vmin": 0}
    )
    axes = figure.subplots()
    # Cells that hold a number need their width more than their shape.
    aspect: Any = "auto" if len(ids) <= _MOST_LABELLED else "equal"
    image = axes.imshow(gram, vmax=reach, interpolation="nearest", aspect=aspect, **colors)
    every = next(gap for gap in (1, 2, 5, 10, 20, 50, 100) if len(ids) <= gap * _MOST_LABELLED)
    ticks = np.arange(0, len(ids), every)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ticks, map(str, ids[ticks]))
    if len(ids) <= _MOST_LABELLED:
        for (row, column), value in np.ndenumerate(gram):
            ink = "black" if image.to_rgba(np.array([value]))[0, 1] > 0.6 else "white"
            text = f"{value:.3f}" if reach < 10 else f"{value:.3g}"
            axes.text(column, row, text, ha="center", va="center", size=6.5, color=ink)
    thinned = f"\nThinned for drawing: one row in {step} is shown" if step > 1 else ""
    title = f"Gram matrix of {counted(len(table), 'row')}{thinned}"
    axes.set(title=title, xlabel="Row ID", ylabel="Row ID")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label="K(x, z)").outline.set_visible(False)


def draw_decay(figure: "Figure", scene: Scene) -> None:
    from matplotlib.ticker import NullFormatter

    numbers, values = scene.outputs["eigenvalues"].numbers(["Number", "Eigenvalue"]).T
    level = rounding_level(values, len(values))
    axes = figure.subplots()
    for shown, color, label in (
        (values > level, COLORS[0], "positive"),
        (values < -level, COLORS[3], "negative, by their size"),
    ):
        if count := int(shown.sum()):
            marker = "o" if count <= _MOST_MARKED else ""
            style: Any = {
                "color": color,
                "marker": marker,
                "ms": 3.5,
                "label": f"{count:,} {label}",
            }
            axes.semilogy(numbers[shown], np.abs(values[shown]), **style)
    axes.yaxis.set_major_formatter(lambda value, _: f"{value:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
    axes.locator_params("x", integer=True, min_n_ticks=1)
    title = "Eigenvalues: none is negative"
    if not scene.metrics["positive_semidefinite"]:
        title = "Eigenvalues: some are negative, so this is no Mercer kernel"
        axes.legend()
    if zeros := int((np.abs(values) <= level).sum()):
        title += f"\nNot drawn, being 0 but for rounding: {zeros:,} of {len(values):,}"
    axes.set(title=title, xlabel="Number", ylabel="Eigenvalue (log scale)")
