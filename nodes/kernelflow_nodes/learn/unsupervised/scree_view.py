"""The PCA node's picture."""

from typing import TYPE_CHECKING

from kernelflow.extend import Scene
from kernelflow.extend.provisional import COLORS
from kernelflow_nodes.drawing import add_legend, add_title, color_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The long tail of small components would squeeze the first ones together.
_USUALLY_SHOWN = 30


def draw_scree(figure: "Figure", scene: Scene) -> None:
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    every, kept = scene.outputs["variances"].to_pandas(), scene.metrics["components"]
    shown, axes, legend = every.head(max(_USUALLY_SHOWN, kept + 5)), figure.add_subplot(), []
    for rows, color, name in [
        (shown[:kept], color_of(0), "Kept"),
        (shown[kept:], COLORS[-1], "Left out"),
    ]:
        if len(rows):
            legend.append((axes.bar(rows["Component"], rows["Share"], color=color), name))
    marker = "o" if len(shown) <= _USUALLY_SHOWN else ""
    (line,) = axes.plot(
        shown["Component"], shown["Cumulative share"], color=color_of(1), marker=marker, ms=3
    )
    axes.xaxis.set_major_locator(MaxNLocator("auto", integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.set(xlabel="Component", ylabel="Share of the variance")
    axes.set(xlim=(0.4, len(shown) + 0.6), ylim=(0, 1.03))
    axes.grid(axis="y", alpha=0.2)
    axes.set_axisbelow(True)
    add_legend(axes, [*legend, (line, "Cumulative")])
    title = (
        f"{kept:,} of {len(every):,} components: {scene.metrics['explained']:.1%} of the variance"
    )
    add_title(axes, title, [f"The first {len(shown):,} are shown."] * (len(shown) < len(every)))
