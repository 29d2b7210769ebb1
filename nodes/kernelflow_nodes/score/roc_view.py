"""The ROC Curve node's picture."""

from typing import TYPE_CHECKING

from kernelflow.extend import Scene
from kernelflow.extend.provisional import COLORS
from kernelflow_nodes.drawing import add_legend

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_DASHES = ("-", "--", "-.")


def draw_curves(figure: "Figure", scene: Scene) -> None:
    points, areas = scene.outputs["points"].to_pandas(), scene.outputs["areas"].to_pandas()
    # Beyond this many, no legend could tell the curves apart; the worst are the ones to look at.
    named = areas.nsmallest(len(COLORS) * len(_DASHES), "AUC").sort_index()
    styles = {
        name: {"color": COLORS[place % len(COLORS)], "linestyle": _DASHES[place // len(COLORS)]}
        for place, name in enumerate(named["Class"])
    }
    axes = figure.add_subplot()
    axes.plot([0, 1], [0, 1], color=COLORS[-1], linestyle=":", linewidth=1)
    lines = {}
    for name, curve in points.groupby("Class", sort=False):
        style = styles.get(name, {"color": COLORS[-1], "alpha": 0.2, "zorder": 1})
        (lines[name],) = axes.plot(
            curve["False positive rate"], curve["True positive rate"], **style
        )
    legend = [
        (lines[name], f"{name}: {area:.3f}")
        for name, area in zip(named["Class"], named["AUC"], strict=True)
    ]
    add_legend(axes, legend, "AUC" if len(named) == len(areas) else f"The {len(named)} lowest AUCs")
    heading = "ROC curve: AUC" if len(areas) == 1 else "Each class against the rest: mean AUC"
    axes.set_title(f"{heading} {scene.metrics['auc']:.3f}")
    axes.set(
        xlabel="False positive rate",
        ylabel="True positive rate",
        xlim=(-0.02, 1.02),
        ylim=(-0.02, 1.02),
    )
