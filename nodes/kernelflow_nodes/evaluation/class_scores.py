"""The columns in which a model's scores for each class go: naming them, and finding them again."""

from dataclasses import replace
from typing import Any

from kernelflow.extend import Column, ColumnType, Predictions, Schema, unique_name


def probability_columns(schema: Schema, actual: str, predicted: str | None) -> dict[str, str]:
    """Each class's column of probabilities, by the name of the class."""
    marked = {c.probability_of: c.name for c in schema if c.backs == predicted}
    return _by_class(marked, schema, f"P ({actual}=")


def decision_columns(schema: Schema, actual: str, predicted: str | None) -> dict[str, str]:
    """Each class's column of decision values, by the name of the class."""
    marked = {c.decision_for: c.name for c in schema if c.backs == predicted}
    return _by_class(marked, schema, f"Decision ({actual}=")


def _by_class(marked: dict[str | None, str], schema: Schema, start: str) -> dict[str, str]:
    # Predictions that were saved and read again have only their names to go by.
    return {label: name for label, name in marked.items() if label is not None} or {
        name[len(start) : -1]: name
        for name in schema.names(ColumnType.NUMBER)
        if name.startswith(start) and name.endswith(")") and not schema[name].backs
    }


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
