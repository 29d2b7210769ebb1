"""How often each text has each term. Texts are cut up a megabyte at a time, to spare memory."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.extend import Context
from kernelflow_ml.arrays import Indices, Sparse
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.packed_texts import TEXT, as_arrow
from kernelflow_nodes.prepare.text.terms import Tokenizer

_BYTES_AT_ONCE = 2**20


@dataclass(frozen=True)
class Counts:
    # Every distinct term.
    terms: pa.Array
    # For some texts: how often each has each of their terms, and the places of those in `terms`.
    parts: list[tuple[Any, Indices]]

    @classmethod
    def of(cls, context: Context, cells: Cells, tokenizer: Tokenizer) -> Self:
        """A missing text counts as an empty one."""
        from scipy.sparse import csr_array

        matrices, distinct = [], []
        for texts in _portions(context, cells):
            terms, owners = tokenizer.terms(texts)
            coded = terms.dictionary_encode()
            places = owners.astype(np.int32), np.asarray(coded.indices)
            shape = len(texts), len(coded.dictionary)
            matrices.append(csr_array((np.ones(len(terms), np.int32), places), shape))
            distinct.append(coded.dictionary)
        coded = pa.concat_arrays(distinct).dictionary_encode()
        ends = np.cumsum([len(own) for own in distinct])
        places_of_parts = np.split(np.asarray(coded.indices), ends[:-1])
        return cls(coded.dictionary.cast(TEXT), list(zip(matrices, places_of_parts, strict=True)))

    def documents(self) -> Indices:
        """For each term, how many texts have it."""
        found = np.zeros(len(self.terms), np.intp)
        for matrix, places in self.parts:
            found[places] += np.bincount(matrix.indices, minlength=len(places))
        return found

    def matrices(self, columns: Indices, width: int) -> Iterator[Sparse]:
        """The counts, a few texts at a time, with each term in its column unless that is -1."""
        from scipy.sparse import csr_array

        for matrix, places in self.parts:
            own = columns[places].astype(np.int32)[matrix.indices]
            is_kept = own >= 0
            starts = np.append(0, np.cumsum(is_kept))[matrix.indptr].astype(np.int32)
            entries = matrix.data[is_kept].astype(np.float64), own[is_kept], starts
            counts = csr_array(entries, (matrix.shape[0], width))
            counts.sort_indices()
            yield counts


def _portions(context: Context, cells: Cells) -> Iterator[pa.Array]:
    """At least one, even of no texts."""
    texts = cells.astype("str")
    sizes = np.asarray(pc.binary_length(pa.array(texts.array, TEXT)).fill_null(0))
    cuts = np.flatnonzero(np.diff(np.cumsum(sizes) // _BYTES_AT_ONCE)) + 1
    for start, stop in pairwise([0, *cuts, len(texts)]):
        context.progress(start / max(len(texts), 1))
        yield as_arrow(texts.iloc[start:stop]).fill_null("")
