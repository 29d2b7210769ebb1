"""Making sure that what went wrong in any iteration is told, and only once."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from kernelflow.caching.product import Product
from kernelflow.node.loops import Iteration
from kernelflow.running.execution import Results
from kernelflow.running.results import State
from kernelflow.running.threads import Outcome


def first_failure(results: Results) -> str:
    return next(name for name, result in results.items() if result.state is State.FAILED)


def inner_warnings(end: str, results: Results) -> Iterator[str]:
    for name, result in results.items():
        if name != end:
            yield from (f"'{name}' warns: {warning}" for warning in result.warnings)


def unseen_warnings(
    iterations: Sequence[Iteration], outcomes: Mapping[int, Outcome], shown: Sequence[str]
) -> Iterator[str]:
    """One line for each kind of warning that the iteration on show does not have."""
    alike: dict[str, list[tuple[int, str]]] = defaultdict(list)
    for position, outcome in sorted(outcomes.items()):
        for warning in outcome.warnings if isinstance(outcome, Product) else ():
            alike[_gist(warning)].append((position, warning))
    for gist in [gist for gist in alike if gist not in map(_gist, shown)]:
        position, warning = alike[gist][0]
        others = len(alike[gist]) - 1
        more = f" and {others:,} more" if others else ""
        yield f"In {iterations[position].label}{more}: {warning}"


def _gist(warning: str) -> str:
    """The same warning counts other rows in every fold."""
    return re.sub(r"\(.*?\)|(?<![\w'])[\d,.]+ ?(rows?)?", "", warning)
