"""The PMML Writer and PMML Reader nodes."""

import math
from functools import lru_cache
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    ColumnType,
    Context,
    FileError,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    PredictiveModel,
    ReadsFile,
    Schema,
    Specs,
    Writer,
    WritesFile,
    listing,
)
from kernelflow.extend.provisional import (
    PREDICTIVE_MODEL,
    Pipeline,
    PredictiveSpec,
    file_digest,
    replacing,
    unsaved_script_warning,
)
from kernelflow_nodes.exchange.foreign_models import ScaledSvm, WrappedSvm
from kernelflow_nodes.exchange.pmml.fields import PmmlError
from kernelflow_nodes.exchange.pmml.reading import read_svm
from kernelflow_nodes.exchange.pmml.writing import pmml_text
from kernelflow_nodes.exchange.prepared_svm import PreparedSvm
from kernelflow_nodes.learn.svm.svm_classifier import SvmClassifier
from kernelflow_nodes.learn.svm.svr_learner import SvmRegressor
from kernelflow_nodes.prepare.normalization import NORMALIZATION, Normalization, Scaling
from kernelflow_nodes.safe_xml import XmlError, parse_xml

MAX_MB = 256


class PmmlWriter(Writer):
    """Saves an SVM classifier or regressor as PMML 4.2, which many other tools can score.

    Connect the normalizer's model too, and the file takes raw rows and normalizes them itself.
    PMML has the linear, polynomial, RBF and hypertangent kernels, and no probabilities. Each
    tool settles tied one-vs-one votes in its own way; for the same answer on every row, train with
    `multiclass: one_vs_rest`. The file contains the support vectors, which are training rows.
    """

    info = NodeInfo("PMML Writer", "Files", "xml", ("save", "export", "deploy", "KNIME", "model"))
    inputs = {
        "model": Port(PREDICTIVE_MODEL, "From an SVM Learner or an SVR Learner."),
        "normalizer": Port(
            NORMALIZATION, "Optional: the one that prepared the training rows.", optional=True
        ),
    }

    path: Annotated[Path, WritesFile((".pmml",))] = Field(description="The file to write.")

    def execute(
        self, context: Context, model: PredictiveModel, normalizer: Normalization | None = None
    ) -> Outputs:
        svm = model.svm if isinstance(model, WrappedSvm) else model
        learnt = model.model if isinstance(model, Pipeline) else model
        if vectors := Schema(learnt.spec.columns).names(ColumnType.VECTOR):
            raise NodeError(
                f"This model reads the vectors of {listing(vectors)}, and PMML takes one number "
                "from each column. Save it with a Model Writer."
            )
        if isinstance(model, PreparedSvm):
            raise NodeError(
                "This model prepares its rows in ways that a PMML Writer cannot write. Keep the "
                "file that it came from, or save it with a Model Writer."
            )
        if not isinstance(svm, SvmClassifier | SvmRegressor):
            raise NodeError(
                "Only SVM classifiers and regressors can be written as PMML. Save this model with "
                "a Model Writer."
            )
        scalings = _scalings(model, normalizer)
        text = pmml_text(svm, scalings)
        _review(context, svm.spec, scalings if normalizer else {})
        if isinstance(svm, SvmClassifier) and svm.platt is not None:
            context.warn(
                "PMML cannot hold fitted probabilities. The file predicts by the decision values, "
                "so that rows near the boundary may get another class."
            )
        if isinstance(svm, SvmClassifier) and svm.multiclass == "one_vs_one" and svm.classes[2:]:
            context.warn(
                "PMML cannot say how to settle tied one-vs-one votes, so another tool may give "
                "such a row another class. 'multiclass: one_vs_rest' has no ties."
            )
        with replacing(self.path) as draft:
            draft.write_bytes(text)
        return {}


def _scalings(model: PredictiveModel, normalizer: Normalization | None) -> dict[str, Scaling]:
    if not isinstance(model, ScaledSvm):
        return normalizer.scalings if normalizer else {}
    if normalizer:
        raise NodeError("The model includes a normalizer already. Disconnect 'normalizer'.")
    lines = zip(model.spec.features, model.scales.tolist(), model.shifts.tolist(), strict=True)
    return {name: Scaling(scale, shift, math.nan, math.nan) for name, scale, shift in lines}


def _review(context: Context, spec: PredictiveSpec, scalings: dict[str, Scaling]) -> None:
    if scripted := unsaved_script_warning(spec.columns):
        context.warn(scripted)
    if lacking := [name for name in spec.normalized_features if name not in scalings]:
        context.warn(
            f"The file will need normalized values of {listing(lacking)}. For it to take raw "
            "ones, connect the normalizer's model to 'normalizer'."
        )
    raw = [column.name for column in spec.columns if not column.normalized]
    if scaled := [name for name in raw if name in scalings]:
        context.warn(
            f"The file will normalize {listing(scaled)}, but the model is not known to have been "
            "trained on normalized values. If it was not, disconnect 'normalizer'."
        )


class PmmlReader(Node):
    """Opens an SVM from a PMML file, as KNIME, R, SkLearn2PMML or a PMML Writer writes it.

    If the file scales its features, encodes categories or fills in missing cells, so does the
    model: give the Predictor raw rows. A file that does anything else to the rows or to the
    prediction is refused. Opening one never runs code from it.
    """

    info = NodeInfo("PMML Reader", "Files", "xml", ("load", "open", "import", "KNIME", "model"))
    outputs = {"model": Port(PREDICTIVE_MODEL, "For a Predictor.")}

    path: Annotated[Path, ReadsFile((".pmml",))] = Field(description="The file to read.")

    def configure(self) -> Specs:
        return {"model": _read(self.path, file_digest(self.path)).spec}

    def execute(self, context: Context) -> Outputs:
        return {"model": _read(self.path, file_digest(self.path))}


@lru_cache(maxsize=2)
def _read(path: Path, _content: str) -> PredictiveModel:
    try:
        if path.stat().st_size > MAX_MB * 2**20:
            raise PmmlError(f"is larger than {MAX_MB} MB")
        with np.errstate(all="raise", under="ignore"):
            return read_svm(parse_xml(path.read_bytes().lstrip()))
    except (XmlError, PmmlError) as error:
        raise FileError(f"{path.name} {error}. Choose another file.", "path") from error
    except (ValueError, LookupError, TypeError, ArithmeticError) as error:
        detail = f": it fails at {error}" if isinstance(error, KeyError) else ""
        raise FileError(
            f"The SVM in {path.name} is incomplete or damaged{detail}. Export it again.", "path"
        ) from error
