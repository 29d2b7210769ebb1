"""The settings that the CSV Reader and the Excel Reader share."""

from typing import Annotated, Literal

from pydantic import Field

from kernelflow.extend import Advanced, Automatic

DETECTED = Automatic("detected")
PREVIEW_ROWS = 50

Header = Annotated[
    bool | None, DETECTED, Field(description="Whether the first row names the columns.")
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
    dict[str, Literal["number", "text"]],
    DETECTED,
    Advanced(),
    Field(description="Types by column name, like {postcode: text, weight: number}."),
]
SkipEmptyRows = Annotated[
    bool, Advanced(), Field(description="Leave out rows in which every cell is blank.")
]
