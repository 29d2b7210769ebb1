"""Cutting texts into terms: words, characters, or runs of them.

Arrow does it for many texts at a time, so that no term ever becomes a Python object.
"""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kernelflow.extend.provisional import require_consistent
from kernelflow_ml.arrays import Indices
from kernelflow_nodes.packed_texts import TEXT, content_of, texts_of

Unit = Literal["words", "characters"]
LONGEST_NGRAM, LONGEST_WORD = 10, 100

# For each byte: a space if it is ASCII but no part of a word, and else itself.
_WORD_BYTES = bytes(b if b > 127 or re.match(r"\w", chr(b)) else 32 for b in range(256))
# Marks belong to their word, or Hindi and Thai would fall apart at every vowel.
_OTHER_SEPARATORS = r"[^\x00-\x7f\pL\pN\pM]"
_SPACES = r"[\t-\r\x1c-\x1f\x85\pZ]{2,}"


@dataclass(frozen=True)
class Tokenizer:
    unit: Unit
    shortest_ngram: int
    longest_ngram: int
    lowercase: bool
    shortest_word: int

    def __post_init__(self) -> None:
        fits = 1 <= self.shortest_ngram <= self.longest_ngram <= LONGEST_NGRAM
        require_consistent("tokenizer", fits and 1 <= self.shortest_word <= LONGEST_WORD)

    def terms(self, texts: pa.Array) -> tuple[pa.Array, Indices]:
        """Every term of these texts, none of which is missing, and the text that each is from."""
        texts = self._tidied(texts)
        tokens, owners = self._words(texts) if self.unit == "words" else _characters(texts)
        glue = pa.scalar(" " if self.unit == "words" else "", TEXT)
        sizes = range(self.shortest_ngram, self.longest_ngram + 1)
        terms, sources = zip(*(_runs(tokens, owners, size, glue) for size in sizes), strict=True)
        return pa.concat_arrays(terms), np.concatenate(sources)

    def _tidied(self, texts: pa.Array) -> pa.Array:
        """In one case, with accents spelt one way and, for words, only ASCII between them."""
        is_foreign = pc.invert(pc.string_is_ascii(texts))
        if is_foreign.true_count:
            # Arrow knows neither the final sigma nor how to compose letters.
            own = [
                unicodedata.normalize("NFC", one) for one in texts.filter(is_foreign).to_pylist()
            ]
            foreign = pa.array(map(str.lower, own) if self.lowercase else own, TEXT)
            if self.unit == "words":
                foreign = pc.replace_substring_regex(foreign, _OTHER_SEPARATORS, " ")
            texts = pc.replace_with_mask(texts, is_foreign, foreign)
        return pc.ascii_lower(texts) if self.lowercase else texts

    def _words(self, texts: pa.Array) -> tuple[pa.Array, Indices]:
        content, starts = content_of(texts)
        lists = pc.ascii_split_whitespace(texts_of(content.translate(_WORD_BYTES), starts))
        words, owners = lists.flatten(), np.asarray(pc.list_parent_indices(lists))
        is_kept = np.asarray(pc.utf8_length(words)) >= self.shortest_word
        return words.filter(is_kept), owners[is_kept]


def _characters(texts: pa.Array) -> tuple[pa.Array, Indices]:
    texts = pc.replace_substring_regex(texts, _SPACES, " ")
    content, _ = content_of(texts)
    # In UTF-8, just the later bytes of a character start with the bits 10.
    starts = np.flatnonzero(np.frombuffer(content, np.uint8) >> 6 != 0b10)
    owners = np.repeat(np.arange(len(texts)), pc.utf8_length(texts))
    return texts_of(content, np.append(starts, len(content))), owners


def _runs(
    tokens: pa.Array, owners: Indices, size: int, glue: pa.Scalar
) -> tuple[pa.Array, Indices]:
    """Each `size` tokens that follow one another in the same text."""
    if size == 1:
        return tokens, owners
    count = max(len(tokens) - size + 1, 0)
    is_whole = owners[:count] == owners[size - 1 :]
    parts = (tokens[shift : shift + count] for shift in range(size))
    return pc.binary_join_element_wise(*parts, glue).filter(is_whole), owners[:count][is_whole]
