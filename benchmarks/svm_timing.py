"""Time several contenders fairly, and measure a call's peak memory."""

import statistics
import time
import tracemalloc
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

# A peer's idle threads keep spinning for a while, and would slow down whoever runs next.
_SECONDS_TO_SETTLE = 0.1
_SECONDS_OF_A_BURST = 0.05
_SECONDS_OF_A_LONG_TURN = 3  # Which is not repeated.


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


def warm_race(calls: Mapping[str, Callable[[], Any]], repeats: int) -> dict[str, Timing]:
    """The same for calls as a loop makes them: a turn is the median of 0.05 s of them in a row."""

    def burst(call: Callable[[], Any]) -> Timing:
        seconds: list[float] = []
        while sum(seconds) < _SECONDS_OF_A_BURST:
            start = time.perf_counter()
            result = call()
            seconds.append(time.perf_counter() - start)
        return Timing(statistics.median(seconds), result)

    bursts = {name: partial(burst, call) for name, call in calls.items()}
    turns = [race(bursts, 1)]
    if sum(timing.seconds for timing in turns[0].values()) < _SECONDS_OF_A_LONG_TURN:
        turns += [race(bursts, 1) for _ in range(repeats - 1)]
    return {
        name: Timing(
            statistics.median(turn[name].result.seconds for turn in turns),
            turns[-1][name].result.result,
        )
        for name in calls
    }


def traced(call: Callable[[], Any]) -> tuple[Timing, float]:
    """One run, and the most megabytes that it held in Python and NumPy, its result included."""
    tracemalloc.start()
    try:
        timing = race({"call": call}, 1)["call"]
        return timing, tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()
