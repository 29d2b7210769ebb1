"""How often each text has each term. Texts are cut up a portion at a time, to spare memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from kernelflow.extend import Context
from kernelflow_ml.arrays import Indices, Sparse
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.packed_texts import TEXT, as_arrow, release_memory
from kernelflow_nodes.prepare.text.terms import Tokenizer

_BYTES_AT_ONCE = 2**19


@dataclass(frozen=True)
class _Part:
    """The counts of some texts as sparse rows, by their own terms and in the smallest types."""

    starts: NDArray[Any]
    terms: NDArray[Any]
    counts: NDArray[Any]

    @classmethod
    def of(cls, texts: pa.Array, tokenizer: Tokenizer) -> tuple[Self, pa.Array]:
        """With its distinct terms."""
        from scipy.sparse import csr_array

        terms, owners = tokenizer.terms(texts)
        coded = terms.dictionary_encode()
        places = owners.astype(np.int32), np.asarray(coded.indices)
        rows = csr_array(
            (np.ones(len(terms), np.int32), places), (len(texts), len(coded.dictionary))
        )
        return cls(rows.indptr, _narrowed(rows.indices), _narrowed(rows.data)), coded.dictionary


@dataclass(frozen=True)
class Counts:
    # Every distinct term.
    terms: pa.Array
    # Each with the places of its own terms among those.
    parts: list[tuple[_Part, Indices]]

    @classmethod
    def of(cls, context: Context, cells: Cells, tokenizer: Tokenizer) -> Self:
        """A missing text counts as an empty one."""
        release_memory()
        parts, places = [], list[Indices]()
        known, waiting = pa.array([], TEXT), list[pa.Array]()
        for texts in _portions(context, cells):
            # Merging reads all known terms, so it waits until the new ones outnumber them.
            if sum(map(len, waiting)) > 2 * len(known):
                known, found = _merged(known, waiting)
                places, waiting = places + found, []
            part, terms = _Part.of(texts, tokenizer)
            parts.append(part)
            waiting.append(terms)
        known, found = _merged(known, waiting)
        return cls(known, list(zip(parts, places + found, strict=True)))

    @cached_property
    def documents(self) -> Indices:
        """For each term, how many texts have it."""
        found = np.zeros(len(self.terms), np.intp)
        for part, places in self.parts:
            found[places] += np.bincount(part.terms, minlength=len(places))
        return found

    def matrices(self, columns: Indices, width: int) -> Iterator[Sparse]:
        """The counts, a few texts at a time, with each term in its column unless that is -1."""
        from scipy.sparse import csr_array

        for part, places in self.parts:
            own = columns[places].astype(np.int32)[part.terms]
            is_kept = own >= 0
            starts = np.append(0, np.cumsum(is_kept))[part.starts].astype(np.int32)
            entries = part.counts[is_kept].astype(np.float64), own[is_kept], starts
            counts = csr_array(entries, (len(starts) - 1, width))
            counts.sort_indices()
            yield counts


def _merged(known: pa.Array, others: list[pa.Array]) -> tuple[pa.Array, list[Indices]]:
    """All terms, with the known ones where they were; and where those of the others are."""
    coded = pa.concat_arrays([known, *others]).dictionary_encode()
    ends = np.cumsum([len(known), *map(len, others)])
    return coded.dictionary, list(map(_narrowed, np.split(np.asarray(coded.indices), ends)[1:-1]))


def _narrowed(numbers: NDArray[Any]) -> NDArray[Any]:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _portions(context: Context, cells: Cells) -> Iterator[pa.Array]:
    """At least one, even of no texts."""
    texts = cells.astype("str")
    sizes = np.asarray(pc.binary_length(pa.array(texts.array, TEXT)).fill_null(0))
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _BYTES_AT_ONCE)) + 1
    for start, stop in pairwise([0, *cuts, len(texts)]):
        context.progress(start / max(len(texts), 1))
        yield as_arrow(texts.iloc[start:stop]).fill_null("")
