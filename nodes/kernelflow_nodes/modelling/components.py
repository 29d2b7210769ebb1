"""The columns that PCA, Kernel PCA and k-Means append."""

from collections.abc import Iterable, Sequence

from kernelflow.extend import Column, ColumnType, NodeError, Schema, listing


def component_names(count: int) -> list[str]:
    return [f"PC{number + 1}" for number in range(count)]


def component_columns(table: Schema, features: Iterable[str], names: Iterable[str]) -> list[Column]:
    """They say what went into them, so that a learner can tell if its target did."""
    mixes = table.ingredients(name for name in features if name in table)
    return [Column(name, ColumnType.NUMBER, mixes=mixes) for name in names]


def require_free(table: Schema, names: Sequence[str]) -> None:
    if taken := [name for name in names if name in table]:
        raise NodeError(
            f"The table has {listing(taken)} already. Rename or remove such a column first."
        )
