"""The picture of a naive Bayes model: each class's distribution of the most telling features."""

from typing import TYPE_CHECKING

import numpy as np

from kernelflow.extend import Scene, View
from kernelflow.extend.provisional import COLORS, Floats, fitted, letters_in
from kernelflow_ml.arrays import Indices
from kernelflow_ml.naive_bayes import log_densities
from kernelflow_nodes.drawing import color_of, short
from kernelflow_nodes.learn.statistical.bayes_model import NaiveBayes
from kernelflow_nodes.learn.statistical.captions import add_class_legend, add_heading

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# In inches: the least for a panel, and what the title and the legend take.
_PANEL_WIDTH, _PANEL_HEIGHT, _AROUND = 1.9, 1.1, 0.8
_MOST_CLASSES, _MOST_VALUES, _FONT_SIZE = len(COLORS), 4, 8
# A density that stands for none; and how many times higher than another a curve is still in full.
_FAINT, _SPIKE = 1e-300, 20


def _draw(figure: "Figure", scene: Scene) -> None:
    model: NaiveBayes = scene.outputs["model"]
    width, height = figure.get_figwidth(), figure.get_figheight()
    ranked = _by_contrast(model)
    columns = max(min(int(width / _PANEL_WIDTH), int(np.ceil(np.sqrt(len(ranked))))), 1)
    shown = ranked[: columns * max(int((height - _AROUND) / _PANEL_HEIGHT), 1)]
    classes = np.sort(np.argsort(-model.class_counts, kind="stable")[:_MOST_CLASSES])
    letters = letters_in(width / columns - 0.45, _FONT_SIZE)
    for place, name in enumerate(shown, 1):
        axes = figure.add_subplot(-(-len(shown) // columns), columns, place)
        if name in model.categories:
            _draw_shares(axes, model, name, classes, letters)
        else:
            _draw_curves(axes, model, name, classes)
        axes.set_title(fitted(name, letters), size=_FONT_SIZE, pad=3)
        axes.tick_params(labelsize=_FONT_SIZE - 1)

    title = f"The most telling features of {short(model.spec.target.name)}"
    cuts = ((len(shown), len(ranked), "features"), (len(classes), len(model.classes), "classes"))
    notes = [f"{some} of {whole:,} {noun}." for some, whole, noun in cuts if some < whole]
    if not shown:
        add_heading(figure, "No feature is used", [])
        return
    add_heading(figure, title, notes)
    add_class_legend(figure, [str(model.classes[code]) for code in classes])


def _by_contrast(model: NaiveBayes) -> list[str]:
    """The features, by how little the classes' distributions overlap."""
    priors = model.class_counts / model.class_counts.sum()
    masses = {name: model.shares(name).to_numpy() for name in model.counts_by_feature}
    for place, name in enumerate(model.numeric_features):
        if not np.isnan(model.class_means[:, place]).all():
            x, heights = _curves(model.class_means[:, place], model.deviations[:, place])
            masses[name] = heights * np.gradient(x) if len(x) > 1 else heights * 0
    contrast = {
        name: priors @ np.abs(own - priors @ own).sum(axis=1) for name, own in masses.items()
    }
    return sorted(contrast, key=lambda name: -contrast[name])


def _curves(means: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    """Places that do justice to narrow curves too, and each class's density there."""
    steps = np.linspace(-3.5, 3.5, max(400 // len(means), 3))
    x = np.unique(means[:, None] + deviations[:, None] * steps)
    x = x[~np.isnan(x)]
    return x, np.exp(log_densities(x, means, deviations, np.finfo(float).tiny))


def _draw_curves(axes: "Axes", model: NaiveBayes, name: str, classes: Indices) -> None:
    place = model.numeric_features.index(name)
    x, heights = _curves(model.class_means[classes, place], model.deviations[classes, place])
    for number, own in enumerate(heights):
        axes.plot(x, own, color=color_of(number), linewidth=1.2)
        axes.fill_between(x, own, color=color_of(number), alpha=0.15, linewidth=0)
    # A class with a single value is a spike, which must not flatten the others.
    peaks = heights.max(axis=1, initial=0)
    if peaks.max() > _FAINT:
        axes.set_ylim(0, 1.05 * peaks[peaks <= _SPIKE * peaks[peaks > _FAINT].min()].max())
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
    axes.locator_params(axis="x", nbins=4)


def _draw_shares(
    axes: "Axes", model: NaiveBayes, name: str, classes: Indices, letters: float
) -> None:
    shares = model.shares(name).iloc[classes]
    commonest = np.argsort(-model.class_counts[classes] @ shares.to_numpy(), kind="stable")
    shown = shares.iloc[:, np.sort(commonest[:_MOST_VALUES])]
    places, width = np.arange(shown.shape[1]), 0.8 / len(classes)
    for number, own in enumerate(shown.to_numpy()):
        axes.bar(places - 0.4 + (number + 0.5) * width, own, width, color=color_of(number))
    # As minor ticks, since the engine would slant major ones.
    axes.set_xticks([])
    names = [fitted(value, max((letters + 4) // len(places), 4)) for value in shown.columns]
    axes.set_xticks(places, names, minor=True)
    axes.tick_params(axis="x", which="minor", length=0, labelsize=_FONT_SIZE - 1)
    axes.set_yticks([0, 1], ["0", "100%"])
    if len(places) < shares.shape[1]:
        axes.set_xlabel(f"{len(places)} of {shares.shape[1]:,} values", size=_FONT_SIZE - 1)


DISTRIBUTIONS = View("How each class is spread in the most telling features.", _draw)
