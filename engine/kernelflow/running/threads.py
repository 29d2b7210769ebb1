"""Spreading a loop's iterations over this machine's cores."""

import os
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import Protocol

from kernelflow.caching.cache import Cache
from kernelflow.caching.product import Product
from kernelflow.errors import Cancelled
from kernelflow.node.base import Context

# What an iteration comes to: the product of the loop's end, or the reason that there is none.
Outcome = Product | str


class Job(Protocol):
    def outcome(self, position: int, context: Context, cache: Cache) -> Outcome: ...


# Runs some of a job's iterations, by position, and yields each as it finishes.
Spreader = Callable[
    [Job, Sequence[int], Context, Cache], Generator[tuple[int, Outcome], None, None]
]


def on_threads(
    job: Job, positions: Sequence[int], context: Context, cache: Cache
) -> Generator[tuple[int, Outcome], None, None]:
    """Share the threads out among the iterations, so that together they never take more."""
    workers = max(min(context.threads, len(positions)), 1)
    progress = dict.fromkeys(positions, 0.0)
    total, stopped = 0.0, False

    def report(position: int, fraction: float) -> None:
        nonlocal total
        if stopped:
            raise Cancelled
        total += max(fraction - progress[position], 0)
        progress[position] = max(fraction, progress[position])
        context.progress(total / len(positions))

    def run(position: int) -> tuple[int, Outcome]:
        own = context.through(lambda share: report(position, share), context.threads // workers)
        outcome = job.outcome(position, own, cache)
        report(position, 1.0)
        return position, outcome

    if workers == 1:
        yield from map(run, positions)
        return
    pool = ThreadPoolExecutor(workers, thread_name_prefix="kernelflow-loop")
    try:
        for future in as_completed([pool.submit(run, position) for position in positions]):
            yield future.result()
    finally:
        stopped = True
        pool.shutdown(cancel_futures=True)


def usable_cores() -> int:
    affinity = getattr(os, "sched_getaffinity", None)
    return len(affinity(0)) if affinity else os.cpu_count() or 1
