"""Results by content key. A node counts as executed exactly while its key is here."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from kernelflow.node import Metrics, Outputs, Specs

DEFAULT_BUDGET = 2**30


@dataclass(frozen=True)
class Product:
    """All that one execution of a node gave."""

    outputs: Outputs
    metrics: Metrics
    warnings: tuple[str, ...]
    seconds: float

    @property
    def specs(self) -> Specs:
        return {port: payload.spec for port, payload in self.outputs.items()}

    @cached_property
    def nbytes(self) -> int:
        return sum(payload.nbytes for payload in self.outputs.values())


class Cache:
    """Holds products within a budget of bytes, dropping the longest unused. Safe across threads."""

    def __init__(self, budget: int = DEFAULT_BUDGET) -> None:
        self._budget = budget
        self._products: OrderedDict[str, Product] = OrderedDict()
        self._pinned: frozenset[str | None] = frozenset()
        self._bytes = 0
        self._lock = threading.RLock()

    def get(self, key: str | None) -> Product | None:
        with self._lock:
            if key is None or key not in self._products:
                return None
            self._products.move_to_end(key)
            return self._products[key]

    def put(self, key: str, product: Product) -> None:
        with self._lock:
            self.discard([key])
            self._products[key] = product
            self._bytes += product.nbytes
            self._trim()

    def discard(self, keys: Iterable[str | None]) -> None:
        with self._lock:
            for key in keys:
                if key is not None and key in self._products:
                    self._bytes -= self._products.pop(key).nbytes

    def pin(self, keys: Iterable[str | None]) -> None:
        """Keep these, and no others, even beyond the budget: the user is looking at them."""
        with self._lock:
            self._pinned = frozenset(keys)
            self._trim()

    def _trim(self) -> None:
        if self._bytes > self._budget:
            for key in [key for key in self._products if key not in self._pinned]:
                if self._bytes > self._budget:
                    self.discard([key])
