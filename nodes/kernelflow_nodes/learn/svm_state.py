"""How an SVM's machines are laid out in a model file. These names are part of the format."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np

from kernelflow_ml import kernels
from kernelflow_ml.svm import Machines, SparseRows

_KERNELS: dict[str, Any] = {
    "linear": kernels.Linear,
    "polynomial": kernels.Polynomial,
    "rbf": kernels.Rbf,
    "hypertangent": kernels.Hypertangent,
}


def machines_to_state(machines: Machines) -> dict[str, Any]:
    kernel: Any = machines.kernel
    name = next(name for name, kind in _KERNELS.items() if type(kernel) is kind)
    return {
        "kernel": {"type": name, **asdict(kernel)},
        "vectors": machines.vectors,
        "coefficient_starts": machines.coefficients.indptr.astype(np.int64),
        "coefficient_vectors": machines.coefficients.indices.astype(np.int64),
        "coefficients": machines.coefficients.data,
        "biases": machines.biases,
    }


def machines_from_state(state: Mapping[str, Any], feature_count: int) -> Machines:
    """Raises `ValueError` unless the arrays fit together: compiled code trusts their bounds."""
    parameters = dict(state["kernel"])
    kernel = _KERNELS[parameters.pop("type")](**{key: float(v) for key, v in parameters.items()})
    vectors, values, biases = (
        np.ascontiguousarray(state[name], np.float64)
        for name in ("vectors", "coefficients", "biases")
    )
    starts, indices = (
        state[name].astype(np.intp) for name in ("coefficient_starts", "coefficient_vectors")
    )
    consistent = (
        vectors.shape[1:] == (feature_count,)
        and starts.shape == (biases.size + 1,)
        and (starts[0] == 0 and (np.diff(starts) >= 0).all())
        and values.shape == indices.shape == (starts[-1],)
        and ((indices >= 0) & (indices < len(vectors))).all()
        and all(np.isfinite(array).all() for array in (vectors, values, biases))
    )
    if not consistent:
        raise ValueError("its arrays do not fit together")
    return Machines(kernel, vectors, SparseRows(starts, indices, values), biases)
