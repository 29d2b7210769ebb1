"""Keeping to `Resources` outside the solver: the memory budget, and the chance to cancel."""

import math
from collections.abc import Iterator, Sequence
from typing import TypeVar

from kernelflow_ml.errors import FitError
from kernelflow_ml.resources import Resources

Item = TypeVar("Item")

_ITEMS_PER_REPORT = 64


class OverBudget(FitError):
    """The work needs more than `Resources.memory_bytes`."""


def require_room(resources: Resources, values: int, what: str, cure: str) -> None:
    """Refuse to hold this many float64 values if they exceed the budget."""
    if 8 * values > resources.memory_bytes:
        needed = math.ceil(8 * values / 2**20)
        raise OverBudget(
            f"{what} would take {needed:,} MB, but the memory budget is "
            f"{resources.memory_bytes // 2**20:,} MB. Raise 'memory_mb' to {needed}, or {cure}."
        )


def outgrown(resources: Resources, what: str, cure: str) -> OverBudget:
    """The refusal for work whose size shows only while it is being done."""
    return OverBudget(
        f"{what} take more than the memory budget of {resources.memory_bytes // 2**20:,} MB. "
        f"Raise 'memory_mb', or {cure}."
    )


def with_progress(items: Sequence[Item], resources: Resources) -> Iterator[Item]:
    for number, item in enumerate(items):
        if not number % _ITEMS_PER_REPORT:
            resources.progress(number / len(items))
        yield item
