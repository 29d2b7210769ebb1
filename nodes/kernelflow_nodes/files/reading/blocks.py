"""A text in blocks of whole lines, without a Python object for each line."""

import io
from collections import deque
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np


class Block(NamedTuple):
    # In UTF-8.
    content: bytes
    # Of its lines, counted from 1.
    numbers: range

    def lines(self) -> Iterator[str]:
        return io.StringIO(self.content.decode(), newline="")


def blocks_of(text: io.TextIOWrapper, first_line: int, size: int) -> Iterator[Block]:
    """The first has `size` lines, and the others at least as many, until the text ends."""
    deque(islice(text, first_line - 1), maxlen=0)
    length = 0
    while start := text.read(length) + text.readline():
        content = start.encode()
        count = _count_lines(content)
        rest = list(islice(text, max(size - count, 0)))
        numbers = range(first_line, first_line + count + len(rest))
        yield Block(content + "".join(rest).encode(), numbers)
        first_line = numbers.stop
        length = (len(start) + sum(map(len, rest))) * size // len(numbers)


def _count_lines(content: bytes) -> int:
    codes = np.frombuffer(content, np.uint8)
    ends = codes[:-1] == ord("\n")
    if b"\r" in content:
        ends |= (codes[:-1] == ord("\r")) & (codes[1:] != ord("\n"))
    return int(np.count_nonzero(ends)) + 1
