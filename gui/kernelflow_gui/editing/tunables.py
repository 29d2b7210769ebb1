"""The metrics that Tune… offers."""

from kernelflow.node.base import Node
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import ColumnOf
from kernelflow.tables.table import ColumnType

CLASS_METRICS = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "macro_f1": "Macro F1",
    "cohens_kappa": "Cohen's kappa",
}
NUMBER_METRICS = {"rmse": "Root mean squared error", "mae": "Mean absolute error", "r2": "R²"}


def predicts_numbers(learner: Node) -> bool:
    columns = describe_settings(type(learner))["target"].hint(ColumnOf)
    return columns is not None and columns.types == (ColumnType.NUMBER,)
