"""Java's `java.util.Random`, which KNIME draws with: the same seed must pick the same rows."""

_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 11
_STATE_MASK = 2**48 - 1


class JavaRandom:
    def __init__(self, seed: int) -> None:
        self._state = (seed ^ _MULTIPLIER) & _STATE_MASK

    def next_int(self, bound: int) -> int:
        """A uniform draw from 0 to `bound` - 1."""
        while True:
            bits = self._next(31)
            if bound & (bound - 1) == 0:
                return (bound * bits) >> 31
            draw = bits % bound
            # The last, incomplete run of `bound` values would favour small draws.
            if bits - draw + bound <= 2**31:
                return draw

    def next_double(self) -> float:
        """A uniform draw from 0 to below 1."""
        return ((self._next(26) << 27) + self._next(27)) / 2**53

    def shuffled(self, items: list[int]) -> list[int]:
        """The order that `Collections.shuffle` gives."""
        items = items.copy()
        for last in range(len(items) - 1, 0, -1):
            other = self.next_int(last + 1)
            items[last], items[other] = items[other], items[last]
        return items

    def _next(self, bits: int) -> int:
        self._state = (self._state * _MULTIPLIER + _INCREMENT) & _STATE_MASK
        return self._state >> (48 - bits)
