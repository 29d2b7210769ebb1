"""Finding node types by what people call them, and by the files that they read."""

import inspect
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from kernelflow.node import Node
from kernelflow.reference import CATEGORIES
from kernelflow.registry import catalogue
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import ReadsFile

# In the order of the work. Other categories follow.


@cache
def library() -> Mapping[str, type[Node]]:
    """Every node that loads, by type name, in the order in which lists show them."""

    def order(item: tuple[str, type[Node]]) -> tuple[int, str, str]:
        info = item[1].info
        return (*CATEGORIES, info.category).index(info.category), info.category, info.title

    return dict(sorted(catalogue()[0].items(), key=order))


def summary(node: type[Node]) -> str:
    """The first paragraph of a node's help."""
    return " ".join(inspect.cleandoc(node.__doc__ or "").split("\n\n")[0].split())


def search(query: str) -> list[str]:
    """The types that match every word, best first; failing that, those that nearly do."""
    words = _words(query)
    if not words:
        return list(library())
    ranked = []
    for name, node in library().items():
        ranks = [_rank(word, name, node) for word in words]
        if None not in ranks:
            known = [rank or 0 for rank in ranks]
            # A plot that shares a word with a learner, as SVR Tube does, comes after it.
            is_plot = node.info.category == "Plots"
            ranked.append((max(known), sum(known), is_plot, len(node.info.title), name))
    ranked.sort()
    return [name for worst, *_, name in ranked if worst < _TYPO or ranked[0][0] == _TYPO]


def reader_for(file: Path) -> tuple[str, str] | None:
    """The type of node that reads such a file, and the name of its setting for the path."""
    for name, node in library().items():
        for setting in describe_settings(node).values():
            hint = setting.hint(ReadsFile)
            if hint and not node.inputs and file.name.lower().endswith(hint.suffixes):
                return name, setting.name
    return None


_TYPO = 5


def _rank(word: str, name: str, node: type[Node]) -> int | None:
    title = _words(node.info.title)
    keywords = _words(" ".join(node.info.keywords))
    groups = (
        title[:1],
        title,
        keywords[:1],
        [*keywords, *_words(name)],
        _words(f"{node.info.category} {summary(node)}"),
    )
    for rank, group in enumerate(groups):
        if any(known.startswith(word) for known in group):
            return rank
    return _TYPO if get_close_matches(word, [*title, *keywords], cutoff=0.75) else None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.casefold())
