"""The Random Forest Learner and its models."""

import math
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Self

import numpy as np
from pydantic import Field

from kernelflow.extend import (
    Automatic,
    Context,
    NodeInfo,
    Predictions,
    Request,
    Table,
    Tunable,
    WeightColumn,
)
from kernelflow.extend.provisional import ClassOrderSetting, SavedState
from kernelflow_ml.arrays import Floats, Indices
from kernelflow_ml.trees.trees import Trees
from kernelflow_nodes.learn.trees.bagging import Bagging
from kernelflow_nodes.learn.trees.tree_learner import (
    MOST_ROWS,
    MaxDepth,
    RowClassWeights,
    Rows,
    Seed,
    TreeLearner,
)
from kernelflow_nodes.learn.trees.tree_model import TreeModel, require_shares


@dataclass(frozen=True, eq=False)
class ForestRegressor(TreeModel):
    title: ClassVar[str] = "Random forest"

    # The accuracy or the RMSE, unless every tree saw every row.
    out_of_bag: float | None

    def facts(self) -> dict[str, str]:
        if self.out_of_bag is None:
            return super().facts()
        name = "accuracy" if self.classes else "RMSE"
        return super().facts() | {f"Out-of-bag {name}": f"{self.out_of_bag:.4g}"}

    def predict(self, context: Context, table: Table, request: Request) -> Predictions:
        found = self.descend(context, self.cells(context, table), self.value_count)
        return self.predictions(found.sums / len(self.trees.roots), request)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        require_shares(model := super().restored(state))
        return model


class ForestClassifier(ForestRegressor):
    classifies: ClassVar[bool] = True
    has_probabilities: ClassVar[bool] = True


class RandomForestLearner(TreeLearner):
    """Averages many deep trees, each grown on a random draw of the rows.

    It predicts classes or numbers, by the target's type, and takes text and missing cells as they
    are. It does well without tuning or scaling, which makes it the model to beat. The out-of-bag
    score predicts each training row by the trees that did not see it.
    """

    info = NodeInfo(
        "Random Forest",
        "Learn",
        "forest-outline",
        ("trees", "ensemble", "bagging", "classification", "regression", "train", "fit"),
    )
    makes = ForestClassifier
    makes_for_numbers = ForestRegressor
    metrics = {
        "out_of_bag_accuracy": "For classes: the share of training rows that are predicted "
        "right by the trees that did not see them.",
        "out_of_bag_rmse": "For numbers: the root mean squared error of those predictions.",
    }

    trees: int = Field(
        default=100,
        ge=1,
        le=100_000,
        description="More are steadier and slower, and never overfit.",
    )
    feature_share: Annotated[
        float | None,
        Tunable(0.2, 0.8, steps=3),
        Automatic("the square root of their number for classes, a third for numbers"),
    ] = Field(
        default=None, gt=0, le=1, description="The share of the features drawn for each split."
    )
    max_depth: MaxDepth = None
    min_rows: Annotated[int, Tunable(1, 16, steps=3, log=True)] = Field(
        default=1, ge=1, le=MOST_ROWS, description="The fewest training rows in a leaf."
    )
    class_weights: RowClassWeights = None
    seed: Seed = 42
    weight_column: WeightColumn = None
    class_order: ClassOrderSetting = "sorted"

    def grow(self, context: Context, rows: Rows) -> TreeModel:
        count = len(rows.x)
        usual = math.isqrt(count) if rows.classes else count // 3
        options = {
            "max_features": self.feature_share or max(usual, 1),
            "max_depth": self.max_depth,
            "min_samples_leaf": self.min_rows,
        }
        trees, gains = [], np.zeros(count)
        sums, votes = np.zeros((len(rows.y), rows.class_count or 1)), np.zeros(len(rows.y), np.intp)
        for one in Bagging(rows, options, self.seed).trees(context, self.trees):
            trees.append(one.tree)
            gains += one.importances
            sums[one.left_out] += one.tree.values[one.leaves]
            votes[one.left_out] += 1
        if (score := _out_of_bag(rows, sums, votes)) is not None:
            context.record(**{f"out_of_bag_{'accuracy' if rows.classes else 'rmse'}": score})
        kind = ForestClassifier if rows.classes else ForestRegressor
        return rows.model(kind, Trees.of(trees), gains, out_of_bag=score)


def _out_of_bag(rows: Rows, sums: Floats, votes: Indices) -> float | None:
    """Each row counts once, as in the scorers."""
    if not (judged := votes > 0).any():
        return None
    if rows.classes:
        return float(np.mean(sums[judged].argmax(axis=1) == rows.y[judged]))
    return math.sqrt(np.mean((sums[judged, 0] / votes[judged] - rows.y[judged]) ** 2))
