"""The LIBSVM Model Reader node."""

from contextlib import closing
from functools import lru_cache
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    Context,
    FileError,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    PredictiveModel,
    ReadsFile,
    Specs,
)
from kernelflow.extend.provisional import MAX_CLASSES, PREDICTIVE_MODEL, Label, file_digest
from kernelflow_ml.arrays import Floats
from kernelflow_nodes.exchange.foreign_models import (
    Machine,
    NumberedSvm,
    build_svm,
    numbered_features,
)
from kernelflow_nodes.exchange.libsvm.data import LABEL, whole_if_possible
from kernelflow_nodes.exchange.libsvm.sparse_text import Lines, SparseLines, parse_lines, read_lines

Header = dict[str, list[str]]
# Our name for each kernel, and LIBSVM's names for its parameters.
_KERNELS = {
    "linear": ("linear", {}),
    "polynomial": ("polynomial", {"power": "degree", "bias": "coef0", "gamma": "gamma"}),
    "rbf": ("rbf", {"gamma": "gamma"}),
    "sigmoid": ("hypertangent", {"kappa": "gamma", "delta": "coef0"}),
}


class LibsvmModelReader(Node):
    """Opens a model that LIBSVM's svm-train saved, and predicts as svm-predict does.

    It takes classifiers, regressors and one-class models, whose predictions are 1 and −1. The
    features are the columns `x1`, `x2`, … of a LIBSVM Reader, unless you name others. If the rows
    went through svm-scale for the training, scale the new ones in the same way.
    """

    info = NodeInfo(
        "LIBSVM Model Reader", "Files", "folder-open-outline", ("svm-train", "load", "import")
    )
    outputs = {"model": Port(PREDICTIVE_MODEL, "For a Predictor.")}

    path: Annotated[Path, ReadsFile((".model",))] = Field(description="The file to read.")
    target: str = Field(default=LABEL, min_length=1, description="The column that it predicts.")
    features: Annotated[tuple[str, ...] | None, Automatic("x1, x2, …")] = Field(
        default=None, description="The names of the columns that were feature 1, 2, …."
    )
    probabilities: bool = Field(
        default=False,
        description="Use the model's fitted probabilities, as svm-predict -b 1 does. Predictions "
        "then follow them.",
    )

    def configure(self) -> Specs:
        return {"model": _read(self, file_digest(self.path)).spec}

    def execute(self, context: Context) -> Outputs:
        return {"model": _read(self, file_digest(self.path))}

    def _build(self, lines: Lines) -> PredictiveModel:
        header = _header(lines)
        kernel, count = self._kernel(header), int(header["nr_class"][0])
        if not 2 <= count <= MAX_CLASSES:
            message = f"{self.path.name} must have from 2 to {MAX_CLASSES:,} classes, not {count:,}"
            raise FileError(f"{message}. Choose another model.", "path")
        parsed = parse_lines(lines, count - 1, self.path.name)
        if len(parsed.heads) != int(header["total_sv"][0]):
            raise ValueError
        names = self._names(parsed)
        vectors = parsed.dense(parsed.first + len(names) - 1)
        classes, machines = _machines(header, parsed.heads)
        platt = self._platt(header)
        svm = build_svm(names, self.target, kernel, vectors, machines, classes, platt=platt)
        return svm if self.features else NumberedSvm(svm.spec, svm)

    def _kernel(self, header: Header) -> dict[str, Any]:
        if (name := header["kernel_type"][0]) not in _KERNELS:
            raise FileError(
                f"{self.path.name} has a {name} kernel, and so lacks its support vectors. Train "
                "the model again with an SVM Learner.",
                "path",
            )
        ours, parameters = _KERNELS[name]
        return {"type": ours, **{own: float(header[key][0]) for own, key in parameters.items()}}

    def _names(self, parsed: SparseLines) -> list[str]:
        needed = parsed.last - parsed.first + 1
        if self.features is None:
            return numbered_features(needed, parsed.first)
        if len(set(self.features)) < max(needed, len(self.features)):
            message = f"The model has at least {needed:,} features. Name each of them once."
            raise NodeError(message, "features")
        return list(self.features)

    def _platt(self, header: Header) -> Floats | None:
        if not self.probabilities:
            return None
        if "probB" not in header:
            raise NodeError(
                f"{self.path.name} has no probabilities of classes. Train it with svm-train -b 1, "
                "or turn 'probabilities' off.",
                "probabilities",
            )
        return np.array([header["probA"], header["probB"]], float).T


@lru_cache(maxsize=2)
def _read(node: LibsvmModelReader, _content: str) -> PredictiveModel:
    try:
        with closing(read_lines(node.path)) as lines:
            return node._build(lines)
    except (ValueError, LookupError, OverflowError) as error:
        raise FileError(
            f"{node.path.name} is damaged, or is not a model file of svm-train. For a file of "
            "rows, use the LIBSVM Reader.",
            "path",
        ) from error


def _header(lines: Lines) -> Header:
    """Takes the lines up to the support vectors."""
    header: Header = {}
    for _, line in lines:
        key, *values = line.split()
        if key == "SV":
            return header
        if key in header or not key.isidentifier():
            break
        header[key] = values
    raise ValueError


def _machines(header: Header, coefficients: Floats) -> tuple[list[Label] | None, list[Machine]]:
    """The vectors come class after class, with a coefficient for each of the other classes."""
    biases = -np.array(header["rho"], float)
    if header["svm_type"][0] not in ("c_svc", "nu_svc"):
        kinds: dict[str, list[Label] | None] = {
            "one_class": [-1, 1],
            "epsilon_svr": None,
            "nu_svr": None,
        }
        only = Machine(np.arange(len(coefficients)), coefficients.squeeze(1), biases.item())
        return kinds[header["svm_type"][0]], [only]
    classes = whole_if_possible(np.array(header["label"], float)).tolist()
    counts = np.array(header["nr_sv"], int)
    shape = counts.sum(), len(classes) - 1
    if coefficients.shape != shape or len(set(classes)) != len(counts) or counts.min() < 0:
        raise ValueError
    own = np.split(np.arange(len(coefficients)), np.cumsum(counts)[:-1])
    machines = []
    for (one, other), bias in zip(combinations(range(len(classes)), 2), biases, strict=True):
        places = np.concatenate([own[one], own[other]])
        values = np.concatenate([coefficients[own[one], other - 1], coefficients[own[other], one]])
        machines.append(Machine(places[values != 0], values[values != 0], bias))
    # Of two classes, LIBSVM's first is the positive one, and our second.
    return classes[::-1] if len(classes) == 2 else classes, machines
