"""Finding the columns in which a predictor scored each class."""

from kernelflow.extend import ColumnType, Schema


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
