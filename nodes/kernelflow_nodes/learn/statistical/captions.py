"""A heading and a legend that span the figure, so that long names leave them their room."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from kernelflow.extend.provisional import fitted, letters_in
from kernelflow_nodes.drawing import color_of

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_FONT_SIZE = 8
# In letters: what a patch and the gaps around it take, and the room that a long name is given.
_PATCH, _LONG_NAME = 6, 18


def add_heading(figure: "Figure", title: str, notes: Sequence[str]) -> None:
    inches = figure.get_figwidth() - 0.4
    note = fitted(" ".join(notes), letters_in(inches, _FONT_SIZE), 3)
    # Blank lines below the title make the room for the notes.
    text = fitted(title, letters_in(inches, 10), 2) + "\n " * len(note.splitlines())
    heading = figure.suptitle(text, x=0.02, ha="left", size=10)
    if note:
        place: Any = {"xycoords": heading, "va": "bottom", "annotation_clip": False}
        figure.axes[0].annotate(note, (0, 0), size=_FONT_SIZE, alpha=0.75, in_layout=False, **place)


def add_class_legend(figure: "Figure", names: Sequence[str]) -> None:
    """The colours are the first ones, in order."""
    from matplotlib.patches import Patch

    letters = letters_in(figure.get_figwidth() - 0.4, _FONT_SIZE)
    each = min(max(map(len, names)), _LONG_NAME) + _PATCH
    across = max(min(int(letters / each), len(names)), 1)
    figure.legend(
        [Patch(color=color_of(number)) for number in range(len(names))],
        [fitted(name, letters / across - _PATCH) for name in names],
        loc="outside lower center",
        ncols=across,
        fontsize=_FONT_SIZE,
        handlelength=1,
        columnspacing=1.2,
    )
