"""Many short texts as one block of UTF-8 and the places where they start, as Arrow holds them."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.extend.provisional import SavedState, require_consistent, saved_integers

TEXT = pa.large_string()


def as_arrow(texts: Any) -> pa.Array:
    """A column or an index of texts, in one piece."""
    found = pa.array(texts.array, TEXT)
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def content_of(texts: pa.Array) -> tuple[bytes, NDArray[np.int64]]:
    """The last start is the end."""
    _, offsets, content = texts.buffers()
    starts = np.frombuffer(offsets, np.int64)[texts.offset : texts.offset + len(texts) + 1]
    return bytes(content[starts[0] : starts[-1]]), starts - starts[0]


def texts_of(content: bytes, starts: NDArray[np.int64]) -> pa.Array:
    buffers = map(pa.py_buffer, (starts, content))
    return pa.LargeStringArray.from_buffers(len(starts) - 1, *buffers)


def packed_names(key: str, names: "pd.Index[str]") -> dict[str, Any]:
    """For a model file. As JSON, a million words would take seconds to save, and to stamp."""
    content, starts = content_of(as_arrow(names))
    return {key: np.frombuffer(content, np.uint8), f"{key}_starts": starts}


def unpacked_names(key: str, state: SavedState) -> "pd.Index[str]":
    content = saved_integers(state, key, None, below=256).astype(np.uint8).tobytes()
    starts = saved_integers(state, f"{key}_starts", None, below=len(content) + 1)
    require_consistent(key, len(starts) and starts[0] == 0 and starts[-1] == len(content))
    names = texts_of(content, starts)
    names.validate(full=True)
    require_consistent(key, pc.count_distinct(names).as_py() == len(names))
    found: pd.Index[str] = pd.Index(names, dtype="str")
    return found


def release_memory() -> None:
    """Arrow and NumPy each keep what they have freed, where the other cannot use it."""
    pa.default_memory_pool().release_unused()
    pa.system_memory_pool().release_unused()
