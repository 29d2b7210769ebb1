"""Results by content key. A node counts as executed exactly while its key is here."""

import threading
from collections import OrderedDict
from collections.abc import Iterable
from contextlib import AbstractContextManager
from weakref import WeakValueDictionary

from kernelflow.caching.disk_cache import DiskCache
from kernelflow.caching.product import Product

DEFAULT_BUDGET = 2**30


class Cache:
    """Holds products within a budget of bytes, dropping the longest unused. Safe across threads."""

    def __init__(self, budget: int = DEFAULT_BUDGET, disk: DiskCache | None = None) -> None:
        self.disk = disk
        self._budget = budget
        self._products: OrderedDict[str, Product] = OrderedDict()
        self._pinned: frozenset[str | None] = frozenset()
        self._bytes = 0
        self._lock = threading.RLock()
        self._makers: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()

    def get(self, key: str | None) -> Product | None:
        """The product, if it is in memory. Never slow."""
        with self._lock:
            if key is None or key not in self._products:
                return None
            self._products.move_to_end(key)
            return self._products[key]

    def fetch(self, key: str | None) -> Product | None:
        """The product, from memory or else from disk."""
        product = self.get(key)
        if product is None and key and self.disk and (product := self.disk.load(key)):
            self.put(key, product, lasting=False)
        return product

    def put(self, key: str, product: Product, *, lasting: bool = True) -> None:
        """Keep a product; if it is `lasting`, on disk too."""
        with self._lock:
            self._drop(key)
            self._products[key] = product
            self._bytes += _weight(product)
            self._trim()
        if lasting and self.disk:
            self.disk.save(key, product)

    def making(self, key: str) -> AbstractContextManager[object]:
        """Held while a product is made, so that a second thread that wants it waits instead."""
        with self._lock:
            return self._makers.setdefault(key, threading.Lock())

    def discard(self, keys: Iterable[str | None], *, on_disk: bool = True) -> None:
        for key in filter(None, keys):
            with self._lock:
                self._drop(key)
            if on_disk and self.disk:
                self.disk.discard(key)

    def pin(self, keys: Iterable[str | None]) -> None:
        """Keep these, and no others, even beyond the budget: the user is looking at them."""
        with self._lock:
            self._pinned = frozenset(keys)
            self._trim()

    def _drop(self, key: str) -> None:
        if key in self._products:
            self._bytes -= _weight(self._products.pop(key))

    def _trim(self) -> None:
        excess, unwanted = self._bytes - self._budget, []
        for key, product in self._products.items():
            if excess <= 0:
                break
            if key not in self._pinned:
                unwanted.append(key)
                excess -= _weight(product)
        for key in unwanted:
            self._drop(key)


def _weight(product: Product) -> int:
    # Even a tiny table is some kilobytes of Python objects, and a search makes thousands.
    return product.nbytes + 8192 * len(product.outputs)
