"""A disk cache that can hold off while a slider is dragged."""

from collections.abc import Container
from pathlib import Path

from kernelflow.caching.disk_cache import DiskCache
from kernelflow.caching.product import Product


class PausableDisk(DiskCache):
    """Writing would double the time to each picture, for results that are passed over anyway."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.paused = False
        self._held: dict[str, Product] = {}

    def save(self, key: str, product: Product) -> None:
        if self.paused:
            self._held[key] = product
        else:
            super().save(key, product)

    def resume(self, wanted: Container[str | None]) -> None:
        """Write those of the results held back that are still wanted."""
        self.paused, held, self._held = False, self._held, {}
        for key, product in list(held.items()):
            if key in wanted:
                self.save(key, product)
