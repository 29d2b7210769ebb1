"""What a column that is computed from others records of them, and the settings that name it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from kernelflow.extend import Column, ColumnType, NodeError, Schema, listing
from kernelflow.extend.provisional import stamp_of
from kernelflow_nodes.cells_by_type import Cells

ResultColumn = Annotated[
    str, Field(min_length=1, title="Result column", description="The name of the result.")
]
ReplacesColumn = Annotated[
    bool, Field(description="Replace the column of that name, if there is one.")
]


def computed_column(schema: Schema, name: str, kind: ColumnType, read: Sequence[str]) -> Column:
    """A column that is replaced keeps its role, but not what was known of its values."""
    known = [one for one in read if one in schema]
    old = schema[name] if name in schema else Column(name, kind)
    # Made from itself alone, a column is no more of a mixture than it was.
    mixes = old.mixes if known == [name] else schema.ingredients(known)
    return Column(
        name,
        kind,
        predicts=old.predicts,
        role=old.role,
        mixes=mixes,
        formulated=old.formulated,
        lagged=old.lagged,
        prepared_by=schema.preparation(known),
    )


def result_column(
    schema: Schema, name: str, kind: ColumnType, read: Sequence[str], title: str, code: str
) -> Column:
    """The same, for what a node called `title` makes by a formula or rules."""
    column = replace(computed_column(schema, name, kind, read), formulated=True)
    if name not in schema:
        return column
    # Rows that skip the node still have the column, so only the stamp can tell.
    stamp = stamp_of(title, ["".join(code.split()).encode()])
    return replace(column, prepared_by=(*column.prepared_by, stamp))


def require_new(schema: Schema, names: Sequence[str], cure: str, setting: str | None) -> None:
    if taken := [name for name in names if name in schema]:
        raise NodeError(f"The table has a column {listing(taken)} already. {cure}", setting)


def require_result_name(schema: Schema, name: str, replaces: bool) -> None:
    if not replaces:
        require_new(schema, [name], "Choose another name, or set 'replace: true'.", "column")


def as_integers(cells: Cells) -> Cells:
    """Whole numbers, in the type that a reader would give them."""
    return cells.astype("Int64" if cells.hasnans else "int64")
