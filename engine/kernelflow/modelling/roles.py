"""Which columns a learner uses for what, and the settings that choose them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import Field

from kernelflow.errors import NodeError
from kernelflow.settings.hints import Advanced, Automatic, ColumnOf
from kernelflow.tables.table import Column, ColumnType, Schema

NUMERIC_COLUMN = ColumnOf(types=(ColumnType.NUMBER,))
ClassTarget = Annotated[
    str | None,
    ColumnOf(types=(ColumnType.TEXT, ColumnType.NUMBER, ColumnType.BOOLEAN)),
    Automatic("the last text column"),
    Field(description="The column of classes to predict."),
]
NumericTarget = Annotated[
    str | None,
    NUMERIC_COLUMN,
    Automatic("the last numeric column"),
    Field(description="The column of numbers to predict."),
]
NUMBERS_AND_VECTORS = (ColumnType.NUMBER, ColumnType.VECTOR)
# `Roles.assign` refuses vectors for a learner that cannot take them, and says what to do.
Features = Annotated[
    tuple[str, ...] | None,
    ColumnOf(types=NUMBERS_AND_VECTORS),
    Automatic("all other numeric columns"),
    Field(description="The columns to learn from."),
]
# What a learner takes if it needs no encoder before it.
MIXED_TYPES = (ColumnType.NUMBER, ColumnType.TEXT, ColumnType.BOOLEAN)
MixedFeatures = Annotated[
    tuple[str, ...] | None,
    ColumnOf(types=MIXED_TYPES),
    Automatic("all other columns but dates"),
    Field(description="The columns to learn from."),
]
WeightColumn = Annotated[
    str | None,
    NUMERIC_COLUMN,
    Advanced(),
    Automatic("all rows count alike"),
    Field(description="How much each row counts: 2 is as if it were there twice."),
]


def usable_features(
    schema: Schema, target: str | None = None, types: Sequence[ColumnType] = (ColumnType.NUMBER,)
) -> list[str]:
    """The columns that are features unless the user says otherwise."""
    return [
        column.name
        for column in schema
        if column.type in types
        and column.name != target
        and not (column.role or column.empty)
        and not (gives_away(column, target) or _is_true_probability(column))
    ]


def last_numeric_column(schema: Schema, besides: str | None = None) -> str:
    """Where a table's numbers to predict usually are: before any that nodes have appended."""
    names = [name for name in schema.in_use(ColumnType.NUMBER) if name != besides]
    if not names:
        raise NodeError("The table has no numeric column to predict.", "target")
    return ([name for name in names if not schema[name].is_derived] or names)[-1]


@dataclass(frozen=True)
class Roles:
    """Which columns a learner uses for what."""

    features: tuple[str, ...]
    target: str | None
    weight: str | None
    # The node's own setting `features`, if it is given.
    chosen: Sequence[str] | None
    # Whether it takes whatever suitable columns there are.
    automatic: bool
    # Whether text columns are expected to ride along, as the classes do through a clustering.
    carries_labels: bool = False
    # Whether each value of a text feature counts as a category.
    reads_categories: bool = False

    @classmethod
    def assign(
        cls,
        schema: Schema,
        features: Sequence[str] | None,
        target: str | None = None,
        weight: str | None = None,
        spared: Sequence[str] = (),
        types: Sequence[ColumnType] = (ColumnType.NUMBER,),
    ) -> "Roles":
        """The `spared` columns, and their encodings, are features only if they are chosen."""
        if features is None:
            names = [
                name
                for name in usable_features(schema, target, (*types, ColumnType.VECTOR))
                if name not in (weight, *spared) and schema[name].encodes not in spared
            ]
        else:
            names = list(dict.fromkeys(features))
        require_in_use(schema, names, "features")
        if ColumnType.VECTOR not in types:
            _refuse_vectors(schema, names)
        if target in names:
            raise NodeError(f"'{target}' is the target. Remove it from 'features'.", "features")
        automatic, categories = features is None, ColumnType.TEXT in types
        return cls(tuple(names), target, weight, features, automatic, reads_categories=categories)


def require_in_use(schema: Schema, names: Iterable[str], setting: str) -> None:
    for column in (schema[name] for name in names if name in schema):
        if column.role:
            raise NodeError(
                f"'{column.name}' is marked as {'an id' if column.role == 'id' else 'ignored'}, "
                f"and so is never learnt from. Remove it from '{setting}', or from Column Roles.",
                setting,
            )


def _refuse_vectors(schema: Schema, features: Iterable[str]) -> None:
    for name in features:
        if name in schema and schema[name].type is ColumnType.VECTOR:
            raise NodeError(
                f"Column '{name}' holds vectors, which this node cannot learn from. Use an SVM "
                "or another kernel method, or set 'features' to other columns.",
                "features",
            )


def _is_true_probability(column: Column) -> bool:
    """Whether it is the probability that the classes were drawn from, and not a predictor's."""
    return column.probability_of is not None and column.backs is None


def gives_away(column: Column, target: str | None) -> bool:
    """Whether One to Many, or a Text Vectorizer, made the column from the target."""
    return target is not None and column.encodes == target
