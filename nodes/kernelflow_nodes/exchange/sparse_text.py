"""The lines of LIBSVM's files: some numbers, then `index:value` for each feature that is not 0."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from kernelflow.extend import FileError
from kernelflow.files import detect_encoding
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_nodes.exchange.foreign_models import MAX_VECTOR_CELLS
from kernelflow_nodes.files.csv_dialect import open_bytes

MAX_FEATURES = 100_000
_NUMBER = r"[-+]?(?:[0-9]++\.?[0-9]*+|\.[0-9]++)(?:[eE][-+]?[0-9]++)?"
_PAIR = rf"[0-9]{{1,9}}:{_NUMBER}"


@dataclass(frozen=True)
class SparseLines:
    # The numbers that each line starts with.
    heads: Floats
    rows: Indices
    indices: Indices
    values: Floats

    @property
    def first(self) -> int:
        """Features count from 1, but scikit-learn writes them from 0."""
        return int(self.indices.min(initial=1))

    @property
    def last(self) -> int:
        return int(self.indices.max(initial=1))

    def check_size(self, last: int, source: str) -> None:
        width = last - self.first + 1
        if width > MAX_FEATURES or len(self.heads) * width > MAX_VECTOR_CELLS:
            raise FileError(
                f"{source} has {len(self.heads):,} rows of {width:,} features. Kernelflow stores "
                f"zeros too, and holds {MAX_FEATURES:,} features and {MAX_VECTOR_CELLS:,} cells. "
                "Use fewer.",
                "path",
            )

    def dense(self, last: int, source: str) -> Floats:
        self.check_size(last, source)
        matrix = np.zeros((len(self.heads), last - self.first + 1))
        matrix[self.rows, self.indices - self.first] = self.values
        return matrix


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that say something, with their numbers."""
    with open_bytes(path) as (content, _):
        data = content.read()
    text = data.decode(detect_encoding(data[: 2**16]), errors="replace").removeprefix("\ufeff")
    lines = (line.partition("#")[0].strip() for line in text.splitlines())
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def parse_lines(lines: list[tuple[int, str]], head_count: int, source: str) -> SparseLines:
    layout = re.compile(rf"{_NUMBER}(?:\s++{_NUMBER}){{{head_count - 1}}}(?:\s++{_PAIR})*+")
    for number, line in lines:
        if not layout.fullmatch(line):
            raise FileError(f"Line {number} of {source} {_fault(line, head_count)}", "path")
    by_line = [np.array(line.replace(":", " ").split(), float) for _, line in lines]
    heads = np.array([numbers[:head_count] for numbers in by_line]).reshape(-1, head_count)
    pairs = np.concatenate([[], *(numbers[head_count:] for numbers in by_line)]).reshape(-1, 2)
    rows = np.repeat(np.arange(len(lines)), [(len(one) - head_count) // 2 for one in by_line])
    indices = pairs[:, 0].astype(np.intp)
    places = np.sort(rows.astype(np.int64) * 10**9 + indices)
    if len(twice := places[1:][np.diff(places) == 0]):
        row, index = divmod(int(twice[0]), 10**9)
        message = f"Line {lines[row][0]} of {source} has feature {index} twice. Remove one."
        raise FileError(message, "path")
    return SparseLines(heads, rows, indices, pairs[:, 1])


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


def format_line(head: float, values: Iterable[float]) -> str:
    pairs = (f"{index}:{_short(value)}" for index, value in enumerate(values, 1) if value)
    return " ".join([_short(head), *pairs])


def _short(number: float) -> str:
    return repr(number).removesuffix(".0")
