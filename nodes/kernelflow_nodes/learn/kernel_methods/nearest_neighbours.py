"""The Kernel Nearest Neighbours node and its model."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Context,
    Node,
    NodeError,
    NodeInfo,
    Outputs,
    Schema,
    Slider,
    Specs,
    Table,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    Label,
    SavedState,
    last_text_column,
    require_consistent,
    saved_classes,
    saved_integers,
    saved_value,
)
from kernelflow_ml.arrays import Indices
from kernelflow_ml.methods.neighbours import neighbour_votes
from kernelflow_ml.methods.whole_gram import require_distances
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Prediction
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.kernels.rows import FeatureRows
from kernelflow_nodes.modelling.classes import class_predictions, classes_of
from kernelflow_nodes.modelling.kernel_model import KernelModel
from kernelflow_nodes.modelling.resources import DEFAULT_MEMORY_MB, MemoryMb, as_node_errors
from kernelflow_nodes.modelling.roles import ClassTarget, Features, Roles
from kernelflow_nodes.modelling.training import INPUTS, MODEL_PORT, training_set
from kernelflow_nodes.predict.predictive_model import Predictions, Request


@dataclass(frozen=True, eq=False)
class NeighboursModel(KernelModel):
    title: ClassVar[str] = "Kernel nearest neighbours"
    has_probabilities: ClassVar[bool] = True

    classes: tuple[Label, ...]
    # Each row's position in `classes`.
    codes: Indices
    neighbours: int

    def facts(self) -> dict[str, str]:
        return {"Classes": listing(self.classes), "Neighbours": f"{self.neighbours:,}"}

    def predict(
        self, context: Context, rows: FeatureRows, request: Request, resources: Resources
    ) -> Predictions:
        kernel, known, new = self.basis.bind(rows, resources)
        shares = neighbour_votes(known, self.codes, new, kernel, self.neighbours, resources)
        found = Prediction(shares.argmax(axis=1), None, shares if request.probabilities else None)
        return class_predictions(self.classes, found)

    def to_state(self) -> dict[str, Any]:
        return super().to_state() | {
            "classes": self.classes,
            "row_classes": self.codes.astype(np.int64),
            "neighbours": self.neighbours,
        }

    @classmethod
    def from_state(cls, state: SavedState, **own_fields: Any) -> Self:
        classes, count = saved_classes(state), saved_value(state, "neighbours", int)
        codes = saved_integers(state, "row_classes", len(saved_integers(state, "row_ids", None)))
        require_consistent("row_classes", set(codes) == set(range(len(classes))))
        require_consistent("neighbours", 0 < count <= len(codes))
        return super().from_state(state, classes=classes, codes=codes, neighbours=count)


class KernelNearestNeighbours(Node):
    """Gives a row the class that most of its nearest training rows have.

    Nearness is the kernel's own distance, d² = K(x, x) + K(z, z) − 2 K(x, z), so that it works for
    sequences and graphs too. The linear and the RBF kernel both rank rows as the ordinary distance
    does. A class's probability is its share of the neighbours; a tie goes to the earlier class.
    """

    info = NodeInfo(
        "Kernel Nearest Neighbours",
        "Learn",
        "map-marker-radius-outline",
        ("kNN", "k-nearest neighbors", "classifier", "classification", "train", "fit"),
    )
    inputs = INPUTS
    outputs = {"model": MODEL_PORT}

    target: ClassTarget = None
    features: Features = None
    kernel: KernelChoice = Rbf()
    neighbours: Annotated[int, Slider(1, 30)] = Field(
        default=5, ge=1, description="k: how many training rows vote."
    )
    memory_mb: MemoryMb = DEFAULT_MEMORY_MB

    def configure(self, table: Schema) -> Specs:
        if not table.complete:
            return {}
        return {"model": self._roles(table).spec(table, NeighboursModel)}

    def execute(self, context: Context, table: Table) -> Outputs:
        roles = self._roles(table.schema)
        training = training_set(context, table, roles, self.memory_mb)
        classes = classes_of(context, training.table.column(str(roles.target)), "sorted")
        with as_node_errors():
            require_distances(training.kernel)
        if self.neighbours > len(training.x):
            raise NodeError(
                f"{self.neighbours:,} neighbours cannot be found in "
                f"{counted(len(training.x), 'training row')}. Lower 'neighbours'.",
                "neighbours",
            )
        spec = roles.spec(table.schema, NeighboursModel)
        model = NeighboursModel(
            spec, training.basis, classes.labels, classes.codes, self.neighbours
        )
        return {"model": model}

    def _roles(self, schema: Schema) -> Roles:
        target = self.target or last_text_column(schema, "target")
        return Roles.assign(schema, self.kernel, self.features, target)
