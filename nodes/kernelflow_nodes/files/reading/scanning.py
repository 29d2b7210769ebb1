"""Searching a column of text by its bytes.

Arrow takes some 15 ns a cell for each question, and a reader asks a dozen. Mostly the answer is
"none", which a look at the bytes gives many times faster.
"""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

# A column's cells, of which the missing ones are null.
Texts: TypeAlias = pa.Array | pa.ChunkedArray


def may_hold(texts: Texts, character: str) -> bool:
    """False only if no cell has this character."""
    byte = character.encode()[0]
    return any((content == byte).any() for content, _ in _pieces(texts))


def first_true(mask: Texts) -> int:
    """Where the mask is first true, or -1."""
    return int(pc.index(mask, True).as_py())


def first_with(texts: Texts, character: str) -> int:
    """The first row that has this character, or -1."""
    return first_true(pc.match_substring(texts, character)) if may_hold(texts, character) else -1


def trimmed(texts: Texts) -> Texts:
    # As signed numbers, the bytes of blanks beyond ASCII are below that of a space too.
    lowest = (content.view(np.int8).min(initial=127) for content, _ in _pieces(texts))
    return pc.utf8_trim_whitespace(texts) if any(one <= ord(" ") for one in lowest) else texts


def among(texts: Texts, wanted: Sequence[str]) -> NDArray[np.bool_]:
    """Which cells are one of these."""
    found = may_end_in(texts, [one[-1:] for one in wanted])
    if found.any():
        found[found] = np.asarray(pc.is_in(texts.filter(found), pa.array(wanted, pa.string())))
    return found


def may_end_in(texts: Texts, characters: Sequence[str]) -> NDArray[np.bool_]:
    """True at least where a cell ends in one of these. No character stands for an empty cell."""
    is_wanted = np.zeros(256, bool)
    is_wanted[[one.encode()[-1] for one in characters if one]] = True
    found = [np.zeros(0, bool)]
    for content, offsets in _pieces(texts):
        is_empty = offsets[1:] == offsets[:-1]
        last_fits = is_wanted.take(content.take(offsets[1:] - 1)) if len(content) else False
        found.append(is_empty | last_fits if "" in characters else ~is_empty & last_fits)
    return np.concatenate(found)


def _pieces(texts: Texts) -> Iterator[tuple[NDArray[np.uint8], NDArray[np.int32]]]:
    """The bytes of each chunk, perhaps with others around, and where its cells start and end."""
    for chunk in texts.chunks if isinstance(texts, pa.ChunkedArray) else [texts]:
        assert chunk.type == pa.string()
        if len(chunk):
            _, offsets, content = chunk.buffers()
            bounds = np.frombuffer(offsets, np.int32, len(chunk) + 1, 4 * chunk.offset)
            yield np.frombuffer(content or b"", np.uint8, bounds[-1]), bounds
