"""Warnings about data that a learner can fit, but hardly as the user intends."""

import re
from collections.abc import Sequence

import numpy as np

from kernelflow.errors import listing
from kernelflow.extend import Context, Table
from kernelflow_ml.arrays import Floats
from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf

_ID_NAME = re.compile(r"(?i:(.*[^a-z])?(id|index))|.*[a-z](Id|ID)")
_ROWS_SAMPLED = 2000
# Inner products of values this large make the problem badly conditioned.
_LARGE = 1000
# A column that varies this many times more than the others leaves them no say.
_DOMINANT = 50
# A kernel value below this is no likeness at all.
_NEGLIGIBLE = 1e-3


def warn_of_ids(context: Context, table: Table, features: Sequence[str]) -> None:
    whole = {
        name
        for name, kind in zip(table.schema.names(), table.to_pandas().dtypes, strict=True)
        if kind.kind == "i" and len(table) >= 20
    }

    def is_id(name: str) -> bool:
        if _ID_NAME.fullmatch(name):
            return bool(table.column(name).is_unique)
        return name in whole and bool(table.column(name).diff()[1:].eq(1).all())

    if ids := [name for name in features if is_id(name)]:
        context.warn(
            f"Used as a feature, but looks like a row id: {listing(ids)}. A model learns nothing "
            "real from that. Set 'features' to leave it out, or to confirm it."
        )


def warn_of_scale(
    context: Context, x: Floats, features: Sequence[str], *, by_distance: bool
) -> None:
    sample = x[:: max(len(x) // _ROWS_SAMPLED, 1)]
    with np.errstate(over="ignore", invalid="ignore"):
        spreads = sample.std(axis=0)
    varying = np.sort(spreads[spreads > 0])
    typical = varying[(len(varying) - 1) // 2] if len(varying) else 0.0
    # Normalized columns have a deviation of about 1, whatever their neighbours have.
    dominant = (spreads > _DOMINANT * typical) & (spreads > 2)
    large = (np.abs(sample).mean(axis=0) >= _LARGE) & (not by_distance)
    if names := [name for name, odd in zip(features, dominant | large, strict=True) if odd]:
        context.warn(
            f"The values of {listing(names)} are on a very large scale, which drowns out other "
            "columns and slows the fit. Put a Normalizer before this node."
        )


def warn_of_narrow_kernel(context: Context, x: Floats, support_count: int, kernel: Kernel) -> None:
    """A Gram matrix that is nearly diagonal fits the training rows and predicts nothing."""
    has_no_width = isinstance(kernel, Linear | Polynomial | Hypertangent)
    if has_no_width or support_count < 0.9 * len(x) or len(x) < 10:
        return
    probes = np.linspace(0, len(x) - 1, min(len(x), 20), dtype=int)
    pair = x[probes], x[:100_000]
    likeness = cosines(kernel(*pair), *map(kernel.diagonal, pair))
    # Leave out each probe itself, and its duplicates.
    nearest = np.where(likeness > 1 - 1e-9, 0, likeness).max(axis=1)
    if np.median(nearest) < _NEGLIGIBLE and likeness.mean() < 0.5:
        context.warn(
            "The kernel is so narrow that hardly any two rows are alike: the model knows the "
            f"training rows by heart, and will predict new ones badly. {how_to_widen(kernel)}"
        )


def cosines(values: Floats, own_left: Floats, own_right: Floats) -> Floats:
    """|K(x, z)| / √(K(x, x) K(z, z)): from 0 for no likeness to 1, on any kernel's scale."""
    sizes = np.outer(np.sqrt(np.abs(own_left)), np.sqrt(np.abs(own_right)))
    shares: Floats = np.divide(np.abs(values), sizes, out=np.zeros_like(values), where=sizes > 0)
    return shares


def how_to_widen(kernel: Kernel) -> str:
    if isinstance(kernel, Rbf):
        return "Raise sigma or lower gamma, or normalize the columns."
    return "Widen it: raise its sigma or rho, or lower its gamma, length or iterations."
