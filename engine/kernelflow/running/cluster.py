"""Spreading a loop's iterations over a Dask cluster."""

import copyreg
import logging
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import closing, contextmanager
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from kernelflow.caching.cache import Cache
from kernelflow.errors import Cancelled, NodeError, Problem, WorkflowError
from kernelflow.node.base import Context
from kernelflow.running.threads import Job, Outcome, Spreader, on_threads

CONNECT_SECONDS = 4
# How long a run waits for a worker while the cluster has none.
WORKER_SECONDS = 20
# How often in a row a job is sent, when all workers that have it die before any iteration ends.
ATTEMPTS = 3
_POLL_SECONDS = 0.05
_WORKERS_DIE = (
    "The cluster's workers keep dying on this work, as when they run out of memory. "
    "See their logs, and give them more memory or lower 'memory_mb'."
)

# A job holds paths, and Linux cannot unpickle a WindowsPath, nor Windows a PosixPath.
copyreg.pickle(type(Path()), lambda path: (Path, (path.as_posix(),)))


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
    from distributed import KilledWorker

    left, attempts = list(positions), 0

    def report() -> None:
        context.progress(1 - len(left) / len(positions))

    while left:
        attempts += 1
        try:
            with closing(_attempt(client, job, tuple(left), report)) as finished:
                for position, outcome in finished:
                    left.remove(position)
                    attempts = 0
                    yield position, outcome
        except (CancelledError, OSError) as error:
            # Dask cancels the iterations once no worker has the job, so it has to be sent again.
            if client.status != "running":
                raise _cluster_error(error) from error
            if attempts == ATTEMPTS:
                raise NodeError(_WORKERS_DIE) from error
        except KilledWorker as error:  # Dask has tried this iteration on several workers itself.
            raise NodeError(_WORKERS_DIE) from error
        except NodeError:
            raise
        except Exception as error:
            raise _cluster_error(error) from error


def _attempt(
    client: Any, job: Job, positions: Sequence[int], report: Callable[[], None]
) -> Generator[tuple[int, Outcome], None, None]:
    _wait_for_worker(client, report)
    # Each worker gets the data once, and keeps a copy should another worker die.
    (shared,) = client.scatter([job], broadcast=True, hash=False)
    ours = version("kernelflow")
    waiting = {p: client.submit(_iteration, shared, p, ours, pure=False) for p in positions}
    try:
        while waiting:
            for position in [position for position, task in waiting.items() if task.done()]:
                yield position, waiting.pop(position).result()
            _wait_for_worker(client, report, lambda: not any(t.done() for t in waiting.values()))
            time.sleep(_POLL_SECONDS)
    finally:
        for task in waiting.values():
            task.release()


def _cluster_error(error: BaseException) -> NodeError:
    return NodeError(
        f"The cluster could not run the loop ({type(error).__name__}: {error}). Check that its "
        "scheduler is up, and that every worker has the same packages as this machine."
    )


def _wait_for_worker(
    client: Any, report: Callable[[], None], is_needed: Callable[[], bool] = lambda: True
) -> None:
    deadline = time.monotonic() + WORKER_SECONDS
    report()
    while not client.nthreads() and is_needed():
        if time.monotonic() > deadline:
            raise NodeError(
                f"The cluster has had no worker for {WORKER_SECONDS} seconds. "
                f"Start one with `dask worker {client.scheduler.address}`."
            )
        time.sleep(_POLL_SECONDS)
        report()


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
    try:
        return job.outcome(position, Context(1, _stop_if_released()), _worker_cache())
    except Cancelled:
        return "The run was cancelled."


def _stop_if_released() -> Callable[[float], None]:
    """Dask only marks a task that nobody waits for any more. A script might run on for ever."""
    from distributed import get_worker

    worker = get_worker()
    task = worker.state.tasks[worker.get_current_task()]

    def on_progress(_: float) -> None:
        if task.state == "cancelled":
            raise Cancelled

    return on_progress
