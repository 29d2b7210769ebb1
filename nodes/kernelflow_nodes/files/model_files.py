"""The Model Writer and Model Reader nodes."""

from functools import lru_cache
from pathlib import Path
from typing import Annotated

from pydantic import Field

from kernelflow.extend import (
    Context,
    Model,
    ModelSpec,
    Node,
    NodeInfo,
    Outputs,
    Port,
    PredictiveModel,
    ReadsFile,
    Specs,
    Writer,
    WritesFile,
)
from kernelflow.extend.provisional import (
    ANY_MODEL,
    MODEL_SUFFIX,
    SCRIPT_STAMP,
    PredictiveSpec,
    file_digest,
    read_model,
    title_of,
    unsaved_script_warning,
    write_model,
)
from kernelflow_nodes.files.writing import writing_to


class ModelWriter(Writer):
    """Saves any model, a normalizer's too, for a Model Reader in another workflow.

    A Pipeline's model holds all its preparation, so that one file predicts from raw rows. The file
    is a zip of JSON and NumPy arrays that later versions of Kernelflow will open. An SVM's file
    contains its support vectors, which are rows of the training data.
    """

    info = NodeInfo(
        "Model Writer", "Files", "content-save-outline", ("save", "export", "deploy", "pickle")
    )
    inputs = {"model": Port(ANY_MODEL, "The model to save.", wants_pipeline=True)}

    path: Annotated[Path, WritesFile((MODEL_SUFFIX,))] = Field(
        description=f"The file to write, by convention NAME{MODEL_SUFFIX}."
    )

    def execute(self, context: Context, model: Model) -> Outputs:
        if isinstance(model, PredictiveModel):
            _warn_if_unprepared(context, model.spec)
        with writing_to(self.path):
            write_model(model, self.path)
        return {}


def _warn_if_unprepared(context: Context, model: PredictiveSpec) -> None:
    kinds = dict.fromkeys(title_of(one) for column in model.columns for one in column.prepared_by)
    if lacking := unsaved_script_warning(model.columns):
        context.warn(lacking)
        del kinds[SCRIPT_STAMP]
    if kinds:
        cure = (
            "Start the chain before them" if model.prepares else "Put a Pipeline before this node"
        )
        context.warn(
            f"The model is saved without its preparation ({', '.join(kinds)}), and so cannot "
            f"predict from raw rows. {cure}."
        )


class ModelReader(Node):
    """Opens a model that a Model Writer saved.

    The file holds only numbers and names, so that opening one never runs code from it.
    """

    info = NodeInfo(
        "Model Reader", "Files", "folder-open-outline", ("load", "open", "import", "deploy")
    )
    outputs = {
        "model": Port(ANY_MODEL, "For a Predictor, or if it is a fitted step, for an Apply node.")
    }

    path: Annotated[Path, ReadsFile((MODEL_SUFFIX,))] = Field(description="The file to read.")

    def configure(self) -> Specs:
        return {"model": _spec_of(self.path, file_digest(self.path))}

    def execute(self, context: Context) -> Outputs:
        return {"model": read_model(self.path)}


@lru_cache(maxsize=256)
def _spec_of(path: Path, _content: str) -> ModelSpec:
    return read_model(path).spec
