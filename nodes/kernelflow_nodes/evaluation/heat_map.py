"""A search's picture: a heat map for a grid, points for a random search, a line for one setting."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from kernelflow.extend import Scene

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LABELLED_CELLS = 150
_MOST_TICKS = 12
_MARK = "#D55E00"


def draw_heat_map(figure: "Figure", scene: Scene) -> None:
    trials = scene.outputs["trials"].to_pandas()
    _, *varied, score, _ = trials.columns
    best = trials[trials[score] == scene.metrics["best_score"]].iloc[0]
    lowest = scene.node.minimizes(scene.metrics["metric"])
    if len(varied) == 1:
        _profile(figure.subplots(), trials, best, varied[0], score, lowest)
        return
    # The two settings that matter most are the axes; each cell shows its best over the others.
    by_effect = sorted(
        varied, key=lambda name: -np.nan_to_num(trials.groupby(name)[score].mean().std())
    )
    x, y = [name for name in varied if name in by_effect[:2]]
    axes = figure.subplots()
    colors = "viridis_r" if lowest else "viridis"
    cells = np.prod([trials[name].nunique() for name in (x, y)])
    if cells > 2 * len(trials):
        shading = _points(axes, trials, best, (x, y, score), colors)
    else:
        grid = (
            trials[score].groupby([trials[y], trials[x]]).agg("min" if lowest else "max").unstack()
        )
        shading = _cells(axes, grid, (best[y], best[x]), colors)
    axes.set(xlabel=x, ylabel=y)
    others = [name for name in varied if name not in (x, y)]
    over = f"\nEach is the best over {', '.join(others)}" if others else ""
    axes.set_title(f"Best {score}: {best[score]:.4g} (marked){over}")
    figure.colorbar(shading, label=score).outline.set_visible(False)


def _profile(
    axes: "Axes", trials: pd.DataFrame, best: "pd.Series[Any]", x: str, score: str, lowest: bool
) -> None:
    is_number = trials[x].dtype.kind in "if"
    trials = trials.sort_values(x) if is_number else trials
    axes.plot(trials[x], trials[score], marker="o", linestyle="-" if is_number else "")
    axes.scatter([best[x]], [best[score]], s=220, facecolors="none", edgecolors=_MARK, lw=2.5)
    if len(failed := trials[trials[score].isna()]):
        # At the worse edge, where none is taken for a good score.
        edge, place = [0.97 if lowest else 0.03] * len(failed), axes.get_xaxis_transform()
        axes.plot(failed[x], edge, "x", color="gray", transform=place, label="failed")
        axes.legend()
    _scale(axes.xaxis, axes.set_xscale, trials[x])
    axes.margins(0.08)
    axes.grid(axis="y", alpha=0.2)
    axes.set(xlabel=x, ylabel=score, title=f"Best {score}: {best[score]:.4g} (marked)")


def _cells(axes: "Axes", grid: pd.DataFrame, best: tuple[Any, Any], colors: str) -> Any:
    from matplotlib.patches import Rectangle

    scores = grid.to_numpy(dtype=float)
    mesh = axes.pcolormesh(np.ma.masked_invalid(scores), cmap=colors)
    for axis, values in ((axes.xaxis, grid.columns), (axes.yaxis, grid.index)):
        every = -(-len(values) // _MOST_TICKS)
        axis.set_ticks(np.arange(len(values))[::every] + 0.5, map(_label, values[::every]))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if grid.size <= _MOST_LABELLED_CELLS and grid.shape[1] <= _MOST_TICKS:
        for (row, column), score in np.ndenumerate(scores):
            green = mesh.to_rgba(np.array([score]))[0, 1]
            style: Any = {} if np.isnan(score) else {"color": "black" if green > 0.6 else "white"}
            text = "failed" if np.isnan(score) else f"{score:#.3g}".rstrip(".")
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, **style)
    corner = (list(grid.columns).index(best[1]), list(grid.index).index(best[0]))
    axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=_MARK, lw=2.5, clip_on=False))
    return mesh


def _points(
    axes: "Axes",
    trials: pd.DataFrame,
    best: "pd.Series[Any]",
    names: tuple[str, str, str],
    colors: str,
) -> Any:
    x, y, score = names
    failed = trials[trials[score].isna()]
    points = axes.scatter(trials[x], trials[y], c=trials[score], cmap=colors, s=70)
    axes.scatter([best[x]], [best[y]], s=220, facecolors="none", edgecolors=_MARK, lw=2.5)
    if len(failed):
        axes.scatter(failed[x], failed[y], marker="x", color="gray", label="failed")
        axes.legend()
    _scale(axes.xaxis, axes.set_xscale, trials[x])
    _scale(axes.yaxis, axes.set_yscale, trials[y])
    return points


def _scale(axis: Any, set_scale: Callable[[str], object], values: "pd.Series[Any]") -> None:
    from matplotlib.ticker import NullFormatter

    if values.dtype.kind in "if" and 0 < 30 * values.min() < values.max():
        set_scale("log")
        axis.set_major_formatter(lambda value, _: _label(value))
        axis.set_minor_formatter(NullFormatter())


def _label(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:.4g}"
