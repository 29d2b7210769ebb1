"""What a fit or a prediction may use, and how it reports back."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field


def usable_cores() -> int:
    """The number of cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _ignore(fraction: float) -> None:
    pass


@dataclass(frozen=True)
class Resources:
    """Threads, working memory and a progress callback.

    `memory_bytes` is on top of the data and the result. `progress` gets a fraction from 0 to 1
    several times a second, possibly on a worker thread, and cancels the work by raising.

    A small fit runs in NumPy, and so ends before numba would have loaded. A caller that expects
    many asks for `always_compiled`. The two ways agree to the tolerance, not to the bit.
    """

    threads: int = field(default_factory=usable_cores)
    memory_bytes: int = 2**30
    progress: Callable[[float], None] = _ignore
    always_compiled: bool = False


DEFAULT_RESOURCES = Resources()
