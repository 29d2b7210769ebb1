"""The settings that the CSV Reader and the Excel Reader share."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from kernelflow.extend import Advanced, Automatic, NodeError

DETECTED = Automatic("detected")
PREVIEW_ROWS = 50

Header = Annotated[
    bool | None, DETECTED, Field(description="Whether the first row names the columns.")
]
HeaderRows = Annotated[
    int | None,
    DETECTED,
    Advanced(),
    Field(ge=1, description="How many rows the header has: the names, then such as their units."),
]
RowNumbers = Annotated[
    bool | None,
    DETECTED,
    Advanced(),
    Field(description="Whether the first column only numbers the rows, and is to be left out."),
]
MissingMarks = Annotated[
    tuple[str, ...] | None,
    DETECTED,
    Advanced(),
    Field(
        title="Missing marks",
        description="The texts, such as NA, that stand for a missing cell. A blank always does.",
    ),
]
ColumnTypes = Annotated[
    dict[str, Literal["number", "text", "boolean", "date"]],
    DETECTED,
    Advanced(),
    Field(description="Types by column name, like {postcode: text, day: date}."),
]
SkipEmptyRows = Annotated[
    bool, Advanced(), Field(description="Leave out rows in which every cell is blank.")
]


@dataclass(frozen=True)
class Choices:
    """What the user has settled, as a value that can key a cache. Whatever is None is detected."""

    decimal: str | None
    thousands: str | None
    header: bool | None
    header_rows: int | None
    skip_lines: int | None
    row_numbers: bool | None
    missing: tuple[str, ...] | None
    column_types: tuple[tuple[str, str], ...]
    skip_empty_rows: bool

    @classmethod
    def of(cls, reader: Any) -> Self:
        """From a reader's settings of the same names."""
        if reader.decimal and reader.decimal == reader.thousands:
            raise NodeError("The decimal mark and the thousands mark must differ.", "thousands")
        if reader.header is False and reader.header_rows:
            raise NodeError("'header' is false, so leave 'header_rows' out.", "header_rows")
        chosen = {field.name: getattr(reader, field.name) for field in fields(cls)}
        chosen["column_types"] = tuple(reader.column_types.items())
        return cls(**chosen)
