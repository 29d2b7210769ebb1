"""The Fisher kernel of a Markov chain, as features whose inner product it is."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from kernelflow_ml.arrays import Floats
from kernelflow_ml.budget import outgrown, require_room, with_progress
from kernelflow_ml.errors import FitError
from kernelflow_ml.kernel_families.strings import substrings
from kernelflow_ml.resources import Resources

_BYTES_PER_RUN = 300  # Roughly, in Python's dictionaries, with its context.
_CURE = "lower the kernel's 'order'"


@dataclass(frozen=True, eq=False)
class MarkovChain:
    """`chances[c, a]` is the probability that `alphabet[a]` follows the letters `contexts[c]`."""

    contexts: Sequence[str]
    alphabet: str
    chances: Floats
    # How often a training text is in each context, on average.
    visits: Floats

    def features(self, texts: Sequence[str], resources: Resources) -> Floats:
        """(counted − expected) / √(visits · chance), for each transition.

        The numerator is the score by the log-odds. Its covariance, the Fisher information, is
        visits · (diag p − p pᵀ) for each context, and diag(1 / (visits · p)) inverts that.
        """
        what = f"The Fisher scores of {len(texts):,} texts"
        require_room(resources, 2 * len(texts) * self.chances.size, what, _CURE)
        order = len(self.contexts[0])
        bags = (substrings(text, order + 1) for text in with_progress(texts, resources))
        scores = _transitions(bags, len(texts), self.contexts, self.alphabet)
        scores -= scores.sum(axis=2, keepdims=True) * self.chances
        scores /= np.sqrt(self.visits[:, None] * self.chances)
        return scores.reshape(len(texts), self.chances.size)


def fit_chain(
    texts: Sequence[str], weights: Floats, order: int, resources: Resources
) -> MarkovChain:
    """With one added to every count, so that no transition is impossible."""
    seen: defaultdict[str, float] = defaultdict(float)
    for text, weight in zip(with_progress(texts, resources), weights.tolist(), strict=True):
        for run, times in substrings(text, order + 1).items():
            seen[run] += weight * times
        if _BYTES_PER_RUN * len(seen) > resources.memory_bytes:
            raise outgrown(resources, "The Markov chain's contexts", _CURE)
    if not seen:
        raise FitError(f"No text is longer than {order} letters. Check the column, or {_CURE}.")
    contexts = sorted({run[:-1] for run in seen})
    alphabet = "".join(sorted(set("".join(seen))))
    require_room(resources, 3 * len(contexts) * len(alphabet), "The Markov chain", _CURE)
    counts = _transitions([seen], 1, contexts, alphabet)[0]
    totals = counts.sum(axis=1)
    chances = (counts + 1) / (totals[:, None] + len(alphabet))
    return MarkovChain(contexts, alphabet, chances, totals / weights.sum())


def _transitions(
    bags: Iterable[Mapping[str, float]], count: int, contexts: Sequence[str], alphabet: str
) -> Floats:
    """counts[text, context, letter]. A context or letter that the chain lacks has no score."""
    rows = {context: row for row, context in enumerate(contexts)}
    columns = {letter: column for column, letter in enumerate(alphabet)}
    counts = np.zeros((count, len(rows), len(columns)))
    for own, bag in zip(counts, bags, strict=True):
        for run, times in bag.items():
            if run[:-1] in rows and run[-1] in columns:
                own[rows[run[:-1]], columns[run[-1]]] = times
    return counts
