"""Spreading a loop's iterations over a Dask cluster."""

import logging
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from importlib.metadata import version
from typing import Any

from kernelflow.caching.cache import Cache
from kernelflow.errors import NodeError, Problem, WorkflowError
from kernelflow.node.base import Context
from kernelflow.running.threads import Job, Outcome, Spreader, on_threads

CONNECT_SECONDS = 4
# How long a run waits for a worker while the cluster has none.
WORKER_SECONDS = 20
_POLL_SECONDS = 0.05


@contextmanager
def spreader_for(address: str | None) -> Iterator[Spreader]:
    """The cluster whose scheduler is at `address`, or without one, this machine's cores."""
    if address is None:
        yield on_threads
        return
    with _connect(address) as client:
        yield partial(_on_cluster, client)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        message = "A scheduler needs Dask. Install Kernelflow with its extra [dask]."
        raise WorkflowError([Problem(message)]) from error
    # Dask logs a traceback for what we report in a sentence.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        message = (
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, and give "
            "the address that it prints, such as tcp://HOST:8786."
        )
        raise WorkflowError([Problem(message, cause=error)]) from error


def _on_cluster(
    client: Any, job: Job, positions: Sequence[int], context: Context, _cache: Cache
) -> Generator[tuple[int, Outcome], None, None]:
    if not positions:
        return
    waiting: dict[int, Any] = {}
    try:
        _wait_for_worker(client, context, 0.0)
        # Each worker gets the data once, and keeps a copy should another worker die.
        (shared,) = client.scatter([job], broadcast=True, hash=False)
        ours = version("kernelflow")
        waiting = {p: client.submit(_iteration, shared, p, ours, pure=False) for p in positions}
        while waiting:
            for position in [position for position, task in waiting.items() if task.done()]:
                yield position, waiting.pop(position).result()
            _wait_for_worker(client, context, 1 - len(waiting) / len(positions))
            time.sleep(_POLL_SECONDS)
    except NodeError:
        raise
    except Exception as error:
        raise NodeError(
            f"The cluster could not run the loop ({type(error).__name__}: {error}). Check that its "
            "scheduler is up, and that every worker has the same packages as this machine."
        ) from error
    finally:
        for task in waiting.values():
            task.release()


def _wait_for_worker(client: Any, context: Context, fraction: float) -> None:
    deadline = time.monotonic() + WORKER_SECONDS
    context.progress(fraction)
    while not client.nthreads():
        if time.monotonic() > deadline:
            raise NodeError(
                f"The cluster has had no worker for {WORKER_SECONDS} seconds. "
                f"Start one with `dask worker {client.scheduler.address}`."
            )
        time.sleep(_POLL_SECONDS)
        context.progress(fraction)


@cache
def _worker_cache() -> Cache:
    """So that a worker, too, normalizes each fold only once."""
    return Cache()


def _iteration(job: Job, position: int, wanted_version: str) -> Outcome:
    """Runs on a worker. Dask gives each task one core."""
    if version("kernelflow") != wanted_version:
        raise NodeError(
            f"A worker has Kernelflow {version('kernelflow')}, but this machine has "
            f"{wanted_version}. Install the same version on all."
        )
    return job.outcome(position, Context(threads=1), _worker_cache())
