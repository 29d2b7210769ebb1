"""The columns in which a model's scores for each class go."""

from dataclasses import replace
from typing import Any

from kernelflow.extend import Column, ColumnType, Predictions, Schema, unique_name


def score_columns(
    found: Predictions, prediction: Column, table: Schema, suffix: str = "", ending: str = ""
) -> dict[Column, Any]:
    """Each class's decision values and probabilities, marked so that scorers find them.

    The `suffix` is for the names of the probabilities, and the `ending` for all.
    """

    def column(prefix: str, label: str, suffix: str = "") -> Column:
        name = unique_name(f"{prefix} ({prediction.predicts}={label}){suffix}{ending}", table)
        return Column(name, ColumnType.NUMBER, backs=prediction.name)

    return {
        replace(column("Decision", label), decision_for=label): values
        for label, values in found.decision_values.items()
    } | {
        replace(column("P", label, suffix), probability_of=label): values
        for label, values in found.probabilities.items()
    }
