"""The Text Vectorizer's model: the terms that it knows, and how much each weighs."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import PositiveInt

from kernelflow.extend import ColumnType, Context, Summary, Table, counted
from kernelflow.extend.provisional import (
    SAVED_APART,
    SavedState,
    VectorArray,
    require_consistent,
    saved_integers,
    some_rows,
)
from kernelflow_ml.arrays import Floats, Indices, Sparse
from kernelflow_nodes.cells_by_type import Cells
from kernelflow_nodes.packed_texts import as_arrow, packed_names, release_memory, unpacked_names
from kernelflow_nodes.prepare.recoding import Recoding, RecodingSpec
from kernelflow_nodes.prepare.text.counting import Counts
from kernelflow_nodes.prepare.text.terms import Tokenizer

Weighting = Literal["tf_idf", "log_tf_idf", "counts", "binary"]
Norm = Literal["l2", "l1", "none"]
# If a larger share of the texts has no known term, they are hardly of the kind that was meant.
_BLANK_SHARE = 0.1


def spec_for(column: str) -> RecodingSpec:
    return RecodingSpec((column,), (ColumnType.TEXT,), ColumnType.VECTOR, " (vector)", encodes=True)


@dataclass(frozen=True, eq=False)
class Vocabulary(Recoding):
    title: ClassVar[str] = "Text Vectorizer"

    column: str
    tokenizer: Tokenizer
    weighting: Weighting
    norm: Norm
    # How many texts it was fitted on and, for each term, how many of those have it.
    text_count: PositiveInt
    documents: Indices
    # An index of texts, in sorted order.
    terms: Any = field(metadata=SAVED_APART)

    @property
    def spec(self) -> RecodingSpec:
        return spec_for(self.column)

    @cached_property
    def idf(self) -> Floats:
        """Smoothed, as if one more text had every term."""
        return np.log((1 + self.text_count) / (1 + self.documents)) + 1

    def recode(self, context: Context, cells: Cells) -> Cells:
        counts = Counts.of(context, cells, self.tokenizer)
        return self.vectors(context, cells, counts, self._columns(counts.terms))

    def vectors(self, context: Context, cells: Cells, counts: Counts, columns: Indices) -> Cells:
        """Of texts that have been counted. `columns` has the place of each of their terms."""
        release_memory()
        # Filled in place, since stacking the parts would hold them twice.
        size = int(counts.documents[columns >= 0].sum())
        values, places, starts = np.empty(size), np.empty(size, np.int32), [np.zeros(1, np.int64)]
        for part in counts.matrices(columns, len(self.terms)):
            span = slice(starts[-1][-1], starts[-1][-1] + part.nnz)
            values[span], places[span] = self._weighted(part), part.indices
            starts.append(span.start + part.indptr[1:])
        bounds, gaps = np.concatenate(starts), cells.isna().to_numpy()
        is_blank = (np.diff(bounds) == 0) & ~gaps
        if is_blank.sum() > _BLANK_SHARE * len(cells):
            context.warn(
                f"'{self.column}' has no known term in {counted(int(is_blank.sum()), 'row')} of "
                f"{len(cells):,} ({some_rows(cells.index.to_numpy()[is_blank])}), so a model can "
                "only guess there. Check the texts, fit on more, or try 'unit: characters'."
            )
        found = VectorArray.of_entries(bounds, places, values, self.terms)
        return pd.Series(found.with_gaps(gaps), cells.index)

    def _columns(self, terms: pa.Array) -> Indices:
        """This way round, Arrow builds its hash table of the new terms, which are mostly fewer."""
        places = np.asarray(pc.index_in(as_arrow(self.terms), terms).fill_null(-1))
        columns = np.full(len(terms), -1)
        columns[places[places >= 0]] = np.flatnonzero(places >= 0)
        return columns

    def _weighted(self, counts: Sparse) -> Floats:
        values: Floats = np.ones(counts.nnz) if self.weighting == "binary" else counts.data
        if self.weighting == "log_tf_idf":
            values = np.log(values) + 1
        if self.weighting in ("tf_idf", "log_tf_idf"):
            values = values * self.idf[counts.indices]
        if self.norm == "none":
            return values
        rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
        if self.norm == "l1":
            return values / np.bincount(rows, values)[rows]
        return values / np.sqrt(np.bincount(rows, values**2))[rows]

    def describe(self) -> Summary:
        frame = pd.DataFrame({"Term": self.terms, "Texts": self.documents, "IDF": self.idf})
        commonest = frame.sort_values("Texts", ascending=False, kind="stable", ignore_index=True)
        return Summary(
            f"{counted(len(self.terms), 'term')} from {counted(self.text_count, 'text')}",
            {"Column": self.column},
            {"Terms": Table(commonest)},
        )

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | packed_names("terms", self.terms)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        terms = unpacked_names("terms", state)
        documents = saved_integers(state, "documents", len(terms))
        found = super().restored(state, terms=terms, documents=documents, **given)
        require_consistent("documents", len(terms) and found.text_count < 2**53)
        require_consistent("documents", 0 < documents.min() <= documents.max() <= found.text_count)
        return found
