"""The settings that several readers share."""

from dataclasses import dataclass, fields
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field

from kernelflow.extend import Advanced, Automatic, InsteadOf, NodeError
from kernelflow_nodes.date_formats import checked_format
from kernelflow_nodes.files.reading.dates import DateOrder

DETECTED = Automatic("detected")
TYPE_CURE = "Set its type in 'column_types'."


def _known_encoding(name: str | None) -> str | None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, UnicodeError):
        raise ValueError(f"Unknown encoding '{name}'. Try utf-8 or windows-1252.") from None
    return name


Encoding = Annotated[
    str | None,
    DETECTED,
    Advanced(),
    AfterValidator(_known_encoding),
    Field(description="Needed for any but UTF-8 and UTF-16, like windows-1250."),
]
Header = Annotated[
    bool | None, DETECTED, Field(description="Whether the first row names the columns.")
]
HeaderRows = Annotated[
    int | None,
    DETECTED,
    Advanced(),
    Field(ge=1, description="How many rows the header has: the names, then such as their units."),
]
FooterRows = Annotated[
    int | None,
    DETECTED,
    Advanced(),
    Field(ge=0, description="How many rows of notes lie below the table, blank ones aside."),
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
OrderOfDates = Annotated[
    DateOrder | None,
    DETECTED,
    Advanced(),
    Field(description="Whether 01/02/2024, in a column of type date, is in February or January."),
]
FormatOfDates = Annotated[
    str | None,
    Automatic("none"),
    Advanced(),
    InsteadOf("date_order"),
    AfterValidator(checked_format),
    Field(description="Read each column that is spelt like this as dates, such as %d.%m.%Y %H:%M."),
]
Trim = Annotated[
    bool, Advanced(), Field(description="Remove the spaces around each text, as KNIME does.")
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
    footer_rows: int | None
    skip_lines: int | None
    row_numbers: bool | None
    missing: tuple[str, ...] | None
    column_types: tuple[tuple[str, str], ...]
    date_order: DateOrder | None
    date_format: str | None
    trim: bool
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
