"""How many threads and how much memory an estimator may use."""

from functools import cache
from typing import Any

from threadpoolctl import ThreadpoolController

from kernelflow_ml.resources import Resources, usable_cores

_LEAST_MEMORY = 2**26


@cache
def _thread_pools() -> list[Any]:
    """Those of BLAS and OpenMP, which scikit-learn has loaded. Finding them takes milliseconds."""
    return list(ThreadpoolController().lib_controllers)


def resources_now(cache_size: float) -> Resources:
    """No more threads than any pool has: threadpoolctl and joblib both act on those."""
    threads = min([usable_cores(), *(pool.num_threads or 1 for pool in _thread_pools())])
    # The solver gives a third of its memory to the kernel cache.
    return Resources(threads, max(int(3 * cache_size * 2**20), _LEAST_MEMORY))
