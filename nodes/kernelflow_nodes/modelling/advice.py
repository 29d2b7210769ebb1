"""Warnings about data that a learner can fit, but hardly as the user intends."""

import numpy as np

from kernelflow.extend import Context, listing
from kernelflow_ml.arrays import Floats, spans
from kernelflow_ml.kernels import Hypertangent, Kernel, Linear, Polynomial, Rbf
from kernelflow_nodes.kernels.numeric import OnVectors

_ROWS_SAMPLED = 2000
# Inner products of values this large make the problem badly conditioned.
_LARGE = 1000
# Differences this small vanish beside a usual penalty, or beside a kernel's usual width.
_SMALL = 1e-3
# A column that varies this many times more than the others leaves them no say.
_DOMINANT = 50
# A kernel value below this is no likeness at all.
_NEGLIGIBLE = 1e-3


def warn_of_scale(context: Context, x: Floats, kernel: OnVectors) -> None:
    """`kernel` is as the user gave it, and `x` holds its columns."""
    sample, features = x[:: max(len(x) // _ROWS_SAMPLED, 1)], list(kernel.reads())
    spreads, sizes = sample.std(axis=0), np.abs(sample).mean(axis=0)
    varying = np.sort(spreads[spreads > 0])
    typical = varying[(len(varying) - 1) // 2] if len(varying) else 0.0
    # Normalized columns have a deviation of about 1, whatever their neighbours have.
    large = (spreads > _DOMINANT * typical) & (spreads > 2)
    if not kernel.by_distance:
        large |= sizes >= _LARGE
    elif kernel.adapts_to_scale and len(varying):
        # Its width comes from the variance of all values, which a column far from the rest swells.
        large |= sizes - sizes.min() > _DOMINANT * spreads.max()
    if names := [name for name, odd in zip(features, large, strict=True) if odd]:
        context.warn(
            f"The values of {listing(names)} are on a very large scale, which drowns out other "
            "columns and slows the fit. Put a Normalizer before this node."
        )
    elif 0 < np.ptp(sample, axis=0).max() < _SMALL and _overlooks(kernel, sample):
        context.warn(
            f"The values of {listing(features)} are on a very small scale, on which the kernel "
            "hardly tells rows apart. Put a Normalizer before this node."
        )


def _overlooks(kernel: OnVectors, x: Floats) -> bool:
    """Whether the kernel's width, if it has one, is far beyond these rows' differences."""
    if kernel.adapts_to_scale:
        return False
    if not kernel.by_distance:
        return True
    corners = np.array([x.min(axis=0), x.max(axis=0)])
    own, across = kernel.function()(corners, corners)[0]
    return bool(across > (1 - _SMALL) * own)


def warn_of_narrow_kernel(context: Context, x: Floats, support_count: int, kernel: Kernel) -> None:
    """A Gram matrix that is nearly diagonal fits the training rows and predicts nothing."""
    has_no_width = isinstance(kernel, Linear | Polynomial | Hypertangent)
    count = x.shape[0]
    if has_no_width or support_count < count / 2 or count < 10:
        return
    probes = np.linspace(0, count - 1, min(count, 20), dtype=int)
    pairs = ((x[probes], x[span]) for span in spans(min(count, 100_000), _ROWS_SAMPLED))
    likeness = np.hstack([cosines(kernel(*pair), *map(kernel.diagonal, pair)) for pair in pairs])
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
