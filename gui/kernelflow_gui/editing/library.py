"""Finding node types by what people call them."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache

from kernelflow.node.base import Node
from kernelflow.node.reference import CATEGORIES, help_text
from kernelflow.registry import catalogue

# The rank of a word that only nearly matches; the better ones count from 0.
_TYPO = 5


@cache
def library() -> Mapping[str, type[Node]]:
    """Every node that loads, by type name, in the order in which lists show them."""

    def order(item: tuple[str, type[Node]]) -> tuple[int, str, str]:
        info = item[1].info
        return (*CATEGORIES, info.category).index(info.category), info.category, info.title

    return dict(sorted(catalogue()[0].items(), key=order))


def type_name_of(node: type[Node]) -> str:
    return next(name for name, one in library().items() if one is node)


def paragraphs(node: type[Node]) -> list[str]:
    """The node's help."""
    return [" ".join(part.split()) for part in help_text(node).split("\n\n")]


def summary(node: type[Node]) -> str:
    return paragraphs(node)[0].replace("`", "")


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
