"""The column that the Partitioner and the X-Partitioner stratify by."""

from typing import Annotated

from pydantic import Field

from kernelflow.extend import Automatic, ColumnOf, Context, ShowWhen

ClassColumn = Annotated[
    str | None,
    ColumnOf(),
    ShowWhen("sampling", ("stratified",)),
    Automatic("the last text column"),
    Field(title="Class column", description="The classes whose shares to keep."),
]


def warn_if_unused(context: Context, column: str | None, sampling: str) -> None:
    if column is not None and sampling != "stratified":
        context.warn("'column' has no effect unless 'sampling' is stratified.")
