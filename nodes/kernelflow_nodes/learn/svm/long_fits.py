"""Say, while an exact fit runs, that it will take long. No result or warning depends on this."""

import time
from dataclasses import replace

import numpy as np

from kernelflow.extend import Context
from kernelflow_ml.arrays import Indices, row_width
from kernelflow_ml.gram.source import linear_form
from kernelflow_ml.kernels import Polynomial, Rbf
from kernelflow_nodes.modelling.kernel_learner import FittedKernel

# For a smaller machine, landmarks would be no quicker.
MANY_ROWS = 30_000
LONG_SECONDS = 15


def watched(context: Context, kernel: FittedKernel, sizes: Indices, fits: int = 1) -> FittedKernel:
    """The kernel for an exact fit of machines of these sizes, each as dear as `fits` plain ones.

    Its progress suggests landmarks: at once if the sizes foretell a long fit, else once it is one.
    """
    function, resources = kernel.function, kernel.resources
    if sizes.max() < MANY_ROWS or linear_form(function) or not function.is_positive_semidefinite:
        return kernel
    # Noisy classes take about as long as a third of the kernel matrix does.
    is_fused = isinstance(function, Rbf | Polynomial) and isinstance(kernel.x, np.ndarray)
    nanoseconds = (0.7 if is_fused else 10) + row_width(kernel.x) / 32
    seconds = fits * float(np.sum(sizes.astype(float) ** 2)) / 3 * nanoseconds / 1e9
    due = time.monotonic() + (0 if seconds > LONG_SECONDS else LONG_SECONDS)

    def progress(fraction: float) -> None:
        if time.monotonic() >= due:
            context.notify(
                f"Slow without 'landmarks'. An exact fit to {kernel.x.shape[0]:,} rows may take "
                "long: for a quicker, approximate one, set 'landmarks' to 2000."
            )
        resources.progress(fraction)

    return replace(kernel, resources=replace(resources, progress=progress))
