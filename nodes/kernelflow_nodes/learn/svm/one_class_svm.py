"""The One-Class SVM node and its model."""

from dataclasses import dataclass
from typing import Annotated, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from kernelflow.extend import Column, ColumnType, Context, NodeInfo, Outputs, Schema, Slider, Table
from kernelflow_ml.arrays import Floats
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Machines, fit_one_class
from kernelflow_nodes.kernels.choice import KernelChoice
from kernelflow_nodes.kernels.numeric import Rbf
from kernelflow_nodes.learn.svm import svm_fitting
from kernelflow_nodes.learn.svm.support_vectors import support_table
from kernelflow_nodes.learn.svm.svm_model import SvmModel
from kernelflow_nodes.modelling.resources import as_node_errors
from kernelflow_nodes.modelling.roles import Features, Roles, WeightColumn
from kernelflow_nodes.modelling.training import training_set
from kernelflow_nodes.predict.predictive_model import Predictions, Request


@dataclass(frozen=True, eq=False)
class OneClassModel(SvmModel):
    title: ClassVar[str] = "One-class SVM"
    has_decision_values: ClassVar[bool] = True
    own_target: ClassVar[Column] = Column("novelty", ColumnType.TEXT)

    @property
    def machine_names(self) -> list[str]:
        return ["inlier vs outlier"]

    def decide(
        self,
        context: Context,
        machines: Machines,
        x: Floats,
        request: Request,
        resources: Resources,
    ) -> Predictions:
        decisions = machines.decide(x, resources)[:, 0]
        labels = pd.array(["inlier", "outlier"], dtype="str").take((decisions < 0).astype(np.intp))
        return Predictions(labels, {"inlier": decisions} if request.decision_values else {})


class OneClassSvm(svm_fitting.SvmNode):
    """Learns what ordinary rows look like, so as to find unusual ones.

    It needs no target: it draws a boundary around most of the training rows. A Predictor then
    appends `Prediction (novelty)`, which is inlier or outlier, and on request
    `Decision (novelty=inlier)`, which is negative outside. Normalize the features first.
    """

    info = NodeInfo(
        "One-Class SVM",
        "Learn",
        "selection-ellipse",
        ("outlier", "anomaly", "novelty", "unsupervised", "OneClassSVM", "train", "fit"),
    )
    makes = OneClassModel

    features: Features = None
    kernel: KernelChoice = Rbf()
    nu: Annotated[float, Slider(0.01, 1)] = Field(
        default=0.5,
        gt=0,
        le=1,
        description="About this share of the training rows ends up outside the boundary.",
    )
    weight_column: WeightColumn = None

    def execute(self, context: Context, table: Table) -> Outputs:
        roles = self._roles(table.schema)
        training = training_set(context, table, roles, self.memory_mb)
        with as_node_errors():
            fit = fit_one_class(
                training.x,
                training.kernel,
                nu=self.nu,
                weights=training.weights,
                tolerance=self.tolerance,
                resources=training.resources,
            )
        svm_fitting.review(context, training, fit)
        spec = roles.spec(table.schema, OneClassModel)
        model = OneClassModel.of(spec, training.basis, fit, fit.model)
        margins = fit.decisions
        vectors = support_table(training.table, roles, fit, model, margins, np.maximum(-margins, 0))
        return {"model": model, "support_vectors": vectors}

    def _roles(self, schema: Schema) -> Roles:
        return Roles.assign(schema, self.kernel, self.features, None, self.weight_column)
