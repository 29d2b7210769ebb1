"""Kernels on texts: shared substrings, and shared subsequences with gaps."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from kernelflow_ml.arrays import Floats, spans
from kernelflow_ml.budget import require_room
from kernelflow_ml.kernel_families.indexed import Lookup
from kernelflow_ml.resources import Resources
from kernelflow_ml.team import assemble

_STEPS_PER_TASK = 2 * 10**7


def substrings(text: str, length: int) -> Counter[str]:
    """How often each run of `length` letters occurs: the text's spectrum."""
    return Counter(text[start : start + length] for start in range(len(text) - length + 1))


def subsequence_kernel(
    texts: Sequence[str],
    known: int,
    length: int,
    decay: float,
    *,
    normalize: bool,
    resources: Resources,
) -> Lookup:
    """The gap-weighted kernel between all texts and the first `known` of them.

    Each pair of equal subsequences of `length` letters adds decay^(span in one + span in the
    other). The values cost too much to compute twice, and so are all kept.
    """
    from kernelflow_ml.kernel_families.subsequences_compiled import fill_subsequences

    what = f"The subsequence kernel of {len(texts):,} by {known:,} texts"
    require_room(resources, len(texts) * known, what, "use fewer rows or the spectrum kernel")
    letters = np.frombuffer("".join(texts).encode("utf-32-le"), np.uint32)
    starts = np.cumsum([0, *map(len, texts)])
    values, own = np.empty((len(texts), known)), np.empty(len(texts))
    pairs = max(len(texts) * known - known * (known - 1) // 2, 1)
    longest = max(map(len, texts), default=0)

    with assemble(resources) as team:

        def fill_row(row: int) -> None:
            fill_subsequences(letters, starts, row, row, length, decay, own[row : row + 1])
            at_once = _STEPS_PER_TASK // (length * len(texts[row]) * longest + 1) + 1
            for span in spans(min(row + 1, known), at_once):
                fill_subsequences(
                    letters, starts, row, span.start, length, decay, values[row, span]
                )
                team.advance((span.stop - span.start) / pairs)

        team.map(fill_row, range(len(texts)))
    for row in range(known):
        values[:row, row] = values[row, :row]
    # The compiled loop leaves out what every match pays for its own letters, which cancels in
    # the normalized kernel.
    scales: Floats = np.full(len(texts), decay**length)
    if normalize:
        scales = np.divide(1, np.sqrt(own), out=np.zeros(len(texts)), where=own > 0)
    values *= scales[:, None]
    values *= scales[:known]
    return Lookup(values, np.sign(own) if normalize else own * scales**2, surely_mercer=True)
