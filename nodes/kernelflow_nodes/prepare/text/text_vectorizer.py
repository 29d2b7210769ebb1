"""The Text Vectorizer node."""

from typing import Annotated

import numpy as np
import pandas as pd
import pyarrow.compute as pc
from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Advanced,
    Automatic,
    ColumnOf,
    ColumnType,
    Context,
    FittingNode,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    ShowWhen,
    Specs,
    Table,
)
from kernelflow.extend.provisional import require_rows
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.packed_texts import release_memory
from kernelflow_nodes.prepare.text.counting import Counts
from kernelflow_nodes.prepare.text.terms import LONGEST_NGRAM, LONGEST_WORD, Tokenizer, Unit
from kernelflow_nodes.prepare.text.vocabulary import Norm, Vocabulary, Weighting, spec_for


class TextVectorizer(FittingNode):
    """Turns each text into a vector that says how much it has of each word.

    It appends one column, named like `review (vector)`, which an SVM learner takes as it is: choose
    the linear kernel. The defaults are those of scikit-learn's TfidfVectorizer. Terms that the
    fitted rows lacked are passed over, and a missing text gives a missing vector.
    """

    info = NodeInfo(
        "Text Vectorizer",
        "Prepare",
        "text-box-search-outline",
        ("TF-IDF", "tfidf", "bag of words", "n-grams", "tokenize", "documents", "NLP", "sparse"),
    )
    inputs = {"table": Port(TABLE, "The rows to take the terms from, and to vectorize.")}
    outputs = {**FittingNode.outputs, "table": Port(TABLE, "The rows with their vectors.")}
    metrics = {"terms": "The number of terms, which are the vectors' dimensions."}

    column: Annotated[str, ColumnOf(types=(ColumnType.TEXT,))] = Field(
        description="The column of texts."
    )
    unit: Unit = Field(
        default="words",
        description="What a term is made of. Characters suit names, misspelt text, and languages "
        "without spaces.",
    )
    shortest_ngram: int = Field(
        default=1,
        ge=1,
        le=LONGEST_NGRAM,
        title="Shortest n-gram",
        description="The fewest words or characters in a term.",
    )
    longest_ngram: Annotated[int | None, Automatic("1 word, or 3 characters")] = Field(
        default=None,
        ge=1,
        le=LONGEST_NGRAM,
        title="Longest n-gram",
        description="The most. With 2, pairs such as 'not good' are terms too.",
    )
    weighting: Weighting = Field(
        default="tf_idf",
        description="TF-IDF is a term's count, or 1 + its logarithm, times its rarity among the "
        "texts. Binary is 1 for any count.",
    )
    min_documents: int = Field(
        default=1, ge=1, description="Leave out a term that fewer texts than this have."
    )
    max_share: float = Field(
        default=1,
        gt=0,
        le=1,
        description="Leave out a term that a larger share of the texts has, such as 'the'.",
    )
    max_terms: Annotated[int | None, Automatic("all"), Advanced()] = Field(
        default=None, ge=1, description="Of the rest, keep this many: those that most texts have."
    )
    lowercase: Annotated[bool, Advanced()] = Field(
        default=True, description="Count Free and FREE as free."
    )
    shortest_word: Annotated[int, ShowWhen("unit", ("words",)), Advanced()] = Field(
        default=2, ge=1, le=LONGEST_WORD, description="Skip words of fewer characters."
    )
    norm: Annotated[Norm, Advanced()] = Field(
        default="l2",
        description="Scale each vector to length 1 (l2) or to sum 1 (l1), so that long texts do "
        "not count for more.",
    )

    def configure(self, table: Schema) -> Specs:
        if self.shortest_ngram > (self.longest_ngram or LONGEST_NGRAM):
            raise NodeError("It must be at least 'shortest_ngram'. Raise it.", "longest_ngram")
        spec = spec_for(self.column)
        return {"table": spec.applied_to(table), "model": spec}

    def fit(self, context: Context, table: Table) -> Vocabulary:
        return self._fit(context, table)[0]

    def execute(self, context: Context, table: Table) -> Outputs:
        """As the base class does, but the texts are cut up only once."""
        require_rows(table)
        step, counts, columns = self._fit(context, table)
        vectors = step.vectors(context, table.column(self.column), counts, columns)
        del counts
        release_memory()
        (made,) = step.spec.made(table.schema).values()
        grown = table.with_columns({made.name: vectors.array}, [made])
        context.record(terms=len(step.terms))
        return {"table": step.stamped(grown, table.schema), "model": step}

    def _fit(self, context: Context, table: Table) -> tuple[Vocabulary, Counts, Indices]:
        """Also the counts, and for each of their terms its place in the vocabulary, or -1."""
        usual = max(1 if self.unit == "words" else 3, self.shortest_ngram)
        sizes = self.shortest_ngram, self.longest_ngram or usual
        tokenizer = Tokenizer(self.unit, *sizes, self.lowercase, self.shortest_word)
        cells = table.column(self.column)
        counts, text_count = Counts.of(context, cells, tokenizer), int(cells.count())
        documents = counts.documents
        kept = self._kept(np.asarray(pc.sort_indices(counts.terms)), documents, text_count)
        columns = np.full(len(documents), -1)
        columns[kept] = np.arange(len(kept))
        terms = pd.Index(counts.terms.take(kept), dtype="str")
        step = Vocabulary(
            self.column, tokenizer, self.weighting, self.norm, text_count, documents[kept], terms
        )
        return step, counts, columns

    def _kept(self, in_order: Indices, documents: Indices, text_count: int) -> Indices:
        if not len(in_order):
            raise NodeError(
                f"No text in '{self.column}' has a term. Choose another column, or lower "
                "'shortest_ngram' or 'shortest_word'.",
                "column",
            )
        own = documents[in_order]
        kept = in_order[(own >= self.min_documents) & (own <= self.max_share * text_count)]
        if not len(kept):
            raise NodeError(
                f"Every term is in fewer than {self.min_documents:,} of the {text_count:,} texts, "
                f"or in more than {100 * self.max_share:g}% of them. Lower 'min_documents', or "
                "raise 'max_share'.",
                "min_documents",
            )
        if self.max_terms:
            kept = kept[np.sort(np.argsort(-documents[kept], kind="stable")[: self.max_terms])]
        return kept
