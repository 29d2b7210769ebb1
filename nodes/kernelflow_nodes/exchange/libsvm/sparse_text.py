"""The lines of LIBSVM's files: some numbers, then `index:value` for each feature that is not 0."""

import re
from array import array
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa

from kernelflow.extend import FileError
from kernelflow.extend.provisional import VectorArray, open_text
from kernelflow_ml.arrays import Floats, Indices, Sparse
from kernelflow_nodes.files.reading.number_styles import rounded_places
from kernelflow_nodes.files.reading.unpacking import open_bytes
from kernelflow_nodes.files.sizes import MAX_FEATURES, check_size

MAX_MB = 1024
MAX_LINES = 10_000_000
# The highest index in a vector.
MAX_INDEX = 2**63 - 1
# A model of a thousand classes has half a million numbers on one line.
MAX_LINE_LENGTH = 16_000_000
_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_PAIR = rf"[0-9]{{1,40}}:{_NUMBER}"
_QUERY = re.compile(r"(\S++)\s++qid:([0-9]{1,18})(?!\S)")
_MAY_BE_ROUNDED = re.compile(r"[:eE](?:-[0-9]{3}(?![0-9.])|[-+]?[0-9]{16})")

# The lines that say something, each with its number.
Lines = Generator[tuple[int, str], None, None]


@dataclass(frozen=True)
class SparseLines:
    source: str
    # The numbers that each line starts with.
    heads: Floats
    rows: Indices
    indices: Indices
    values: Floats
    # SVMlight's query id of each line, if any has one.
    queries: list[str | None]
    # The column and the spelling of the first number that a float could not hold.
    rounded: tuple[str, str] | None

    @property
    def first(self) -> int:
        """Features count from 1, but scikit-learn writes them from 0."""
        return int(self.indices.min(initial=1))

    @property
    def last(self) -> int:
        return int(self.indices.max(initial=1))

    def dense(self, last: int, first: int | None = None) -> Floats:
        first = self.first if first is None else first
        shape = len(self.heads), last - first + 1
        check_size(*shape, self.source, "path")
        matrix = np.zeros(shape)
        matrix[self.rows, self.indices - first] = self.values
        return matrix

    def vectors(self, last: int, first: int) -> VectorArray:
        """Its dimensions are the dense columns or, if those would be too many, the used ones."""
        if last <= MAX_FEATURES:
            numbers, places = np.arange(first, last + 1), self.indices - first
        else:
            numbers, places = np.unique(self.indices, return_inverse=True)
        starts = np.searchsorted(self.rows, np.arange(len(self.heads) + 1))
        names = "x" + pd.Index(pa.array(numbers).cast(pa.string()), dtype="str")
        return VectorArray.of_entries(starts, places, self.values, names)


def read_lines(path: Path, progress: Callable[[float], None] = lambda _: None) -> Lines:
    with open_bytes(path) as (content, _):
        count = _count_lines(content, path.name)
        content.seek(0)
        # Only a comment can hold more than ASCII.
        with open_text(content, errors="replace") as text:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    fault = f"has more than {MAX_LINE_LENGTH:,} characters. Use fewer features."
                    raise _line_error(number, path.name, fault)
                if number % 1000 == 0:
                    progress(min(number / count, 1))
                if words := line.partition("#")[0].strip():
                    yield number, words


def _count_lines(content: IO[bytes], source: str) -> int:
    """A quick pass, which refuses a file that is too large before any of it is kept."""
    count = 1
    for megabytes, chunk in enumerate(iter(partial(content.read, 2**20), b""), 1):
        count += max(chunk.count(b"\n"), chunk.count(b"\r"))
        if megabytes > MAX_MB or count > MAX_LINES + 1:
            message = f"{source} holds more than {MAX_MB:,} MB or {MAX_LINES:,} lines. Use fewer."
            raise FileError(message, "path")
    if not content.tell():
        raise FileError(f"{source} is empty. Choose another file.", "path")
    return count


def parse_lines(
    lines: Lines, head_count: int, source: str, most: int = MAX_FEATURES, cure: str = "Use fewer."
) -> SparseLines:
    """`most` is the highest index allowed, and `cure` what to do about a higher one."""
    layout = re.compile(rf"{_NUMBER}(?:\s++{_NUMBER}){{{head_count - 1}}}(?:\s++{_PAIR})*+")
    heads, values, indices, lengths = array("d"), array("d"), array("q"), array("q")
    queries, rounded = [], None
    for number, line in lines:
        query = _QUERY.match(line) if head_count == 1 else None
        queries.append(query[2] if query else None)
        line = query[1] + line[query.end() :] if query else line
        if not layout.fullmatch(line):
            raise _line_error(number, source, _fault(line, head_count))
        words = line.replace(":", " ").split()
        own = list(map(int, words[head_count::2]))
        if fault := _fault_of_indices(own, most, cure):
            raise _line_error(number, source, fault)
        if not rounded and _MAY_BE_ROUNDED.search(f":{line}"):
            rounded = _first_rounded(words)
        heads.extend(map(float, words[:head_count]))
        values.extend(map(float, words[head_count + 1 :: 2]))
        indices.extend(own)
        lengths.append(len(own))
    if np.isinf(heads).any() or np.isinf(values).any():
        raise FileError(f"{source} has a number beyond 1e308, the largest. Correct it.", "path")
    rows = np.repeat(np.arange(len(lengths)), lengths)
    by_line = np.asarray(heads).reshape(-1, head_count)
    return SparseLines(
        source, by_line, rows, np.asarray(indices), np.asarray(values), queries, rounded
    )


def _first_rounded(words: list[str]) -> tuple[str, str] | None:
    texts = pa.array(words)
    places = rounded_places(texts, pa.array(map(float, words), pa.float64()))
    if not places:
        return None
    return f"x{words[places[0] - 1]}" if places[0] else "label", words[places[0]]


def _line_error(number: int, source: str, fault: str) -> FileError:
    return FileError(f"Line {number} of {source} {fault}", "path")


def _fault_of_indices(indices: list[int], most: int, cure: str) -> str | None:
    if (last := max(indices, default=0)) > most:
        return f"has feature {last:,}, and Kernelflow holds {most:,}. {cure}"
    if len(set(indices)) < len(indices):
        return f"has feature {Counter(indices).most_common(1)[0][0]} twice. Remove one."
    return None


def _fault(line: str, head_count: int) -> str:
    for place, word in enumerate(line.split()):
        if place < head_count and not re.fullmatch(_NUMBER, word):
            return (
                f"has '{word[:40]}' where one number should be. Correct it or, if the file is a "
                "table with delimiters, use the CSV Reader."
            )
        if place >= head_count and not re.fullmatch(_PAIR, word):
            return f"has '{word[:40]}' where INDEX:VALUE should be, like 3:0.5. Correct it."
    return "ends too early. Complete it."


def format_lines(heads: Floats, rows: Sparse, numbers: Indices) -> Iterator[str]:
    """`numbers` ascend. The last is written at least once, even as 0, to keep its column."""
    is_hidden = rows.shape[1] and rows.shape[1] - 1 not in rows.indices
    for row, head in enumerate(heads.tolist()):
        own = slice(*rows.indptr[row : row + 2])
        pairs = zip(numbers[rows.indices[own]].tolist(), rows.data[own].tolist(), strict=True)
        words = [_short(head), *(f"{index}:{_short(value)}" for index, value in pairs)]
        yield " ".join([*words, f"{numbers[-1]}:0"] if is_hidden and not row else words)


def _short(number: float) -> str:
    return repr(number).removesuffix(".0")
