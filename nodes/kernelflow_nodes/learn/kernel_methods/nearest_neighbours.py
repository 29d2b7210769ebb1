"""The Kernel Nearest Neighbours node and its model."""

from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

from pydantic import Field

from kernelflow.extend import (
    ClassTarget,
    Context,
    Features,
    NodeError,
    NodeInfo,
    Predictions,
    PredictiveModel,
    Slider,
    Training,
    counted,
    listing,
)
from kernelflow.extend.provisional import (
    Labels,
    SavedState,
    require_consistent,
    saved_integers,
)
from kernelflow_ml.arrays import Indices
from kernelflow_ml.methods.neighbours import neighbour_votes
from kernelflow_ml.methods.whole_gram import require_distances
from kernelflow_ml.svm import Prediction
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.modelling.classes import class_predictions
from kernelflow_nodes.modelling.kernel_learner import KernelLearner
from kernelflow_nodes.modelling.kernel_model import KernelModel, Query


@dataclass(frozen=True, eq=False)
class NeighboursModel(KernelModel):
    title: ClassVar[str] = "Kernel nearest neighbours"
    classifies: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = True

    classes: Labels
    # Each row's position in `classes`.
    row_classes: Indices
    neighbours: int

    def facts(self) -> dict[str, str]:
        return {"Classes": listing(self.classes), "Neighbours": f"{self.neighbours:,}"}

    def answer(self, query: Query) -> Predictions:
        kernel, known, new = self.basis.bind(query.rows, query.resources)
        shares = neighbour_votes(
            known, self.row_classes, new, kernel, self.neighbours, query.resources
        )
        return class_predictions(self.classes, Prediction(shares.argmax(axis=1), None, shares))

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        codes = saved_integers(state, "row_classes", len(saved_integers(state, "row_ids", None)))
        model = super().restored(state, row_classes=codes)
        require_consistent("row_classes", set(codes) == set(range(len(model.classes))))
        require_consistent("neighbours", 0 < model.neighbours <= len(codes))
        return model


class KernelNearestNeighbours(KernelLearner):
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
    makes = NeighboursModel

    target: ClassTarget = None
    features: Features = None
    kernel: KernelChoice = Rbf()
    neighbours: Annotated[int, Slider(1, 30)] = Field(
        default=5, ge=1, description="k: how many training rows vote."
    )

    def fit(self, context: Context, training: Training) -> PredictiveModel:
        kernel, classes = self.fit_kernel(context, training), training.classes
        require_distances(kernel.function)
        if self.neighbours > len(training.table):
            raise NodeError(
                f"{self.neighbours:,} neighbours cannot be found in "
                f"{counted(len(training.table), 'training row')}. Lower 'neighbours'.",
                "neighbours",
            )
        return NeighboursModel(
            training.spec, kernel.basis, classes.labels, classes.codes, self.neighbours
        )
