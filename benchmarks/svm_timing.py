"""Time several contenders fairly, and measure a call's peak memory."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

# A peer's idle threads keep spinning for a while, and would slow down whoever runs next.
_SECONDS_TO_SETTLE = 0.1


@dataclass(frozen=True)
class Timing:
    """The median seconds of a call, and what it returned."""

    seconds: float
    result: Any


def race(calls: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, Timing]:
    """Run the calls in turn, again and again, so that a slow moment hits them all alike."""
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    results = {}
    for _ in range(repeats):
        for name, call in calls.items():
            time.sleep(_SECONDS_TO_SETTLE)
            start = time.perf_counter()
            results[name] = call()
            seconds[name].append(time.perf_counter() - start)
    return {name: Timing(statistics.median(seconds[name]), results[name]) for name in calls}


def traced(call: Callable[[], Any]) -> tuple[Timing, float]:
    """One run, and the most megabytes that it held in Python and NumPy, its result included."""
    tracemalloc.start()
    try:
        timing = race({"call": call}, 1)["call"]
        return timing, tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()
