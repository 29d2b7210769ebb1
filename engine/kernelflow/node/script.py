"""Nodes that run code which comes with the workflow, and so need the user's permission."""

from abc import abstractmethod
from collections.abc import Iterable
from pathlib import Path

from kernelflow.errors import listing
from kernelflow.node.base import Context, Node, Outputs
from kernelflow.tables.table import Column, Table

# The title of the stamp on each column that a script writes.
SCRIPT_STAMP = "script"
NOT_ALLOWED = (
    "Its script has not been allowed to run. A script can do all that you can on this computer, "
    "so read its code first. Then add --allow-scripts, or in Python pass allow_scripts=True."
)


class Script(Node):
    """The engine executes it only in a plan that allows its `code`: see `Plan.allowing`.

    A subclass marks `code` as `Verbatim`, so that what the user has read is what runs. No other
    method than `execute` may run any of it.
    """

    code: str

    @abstractmethod
    def execute(self, context: Context, *, folder: Path, **tables: Table) -> Outputs:
        """`folder` is that of the file which the node is written in."""


def is_scripted(column: Column) -> bool:
    return any(stamp.startswith(f"{SCRIPT_STAMP} ") for stamp in column.prepared_by)


def unsaved_script_warning(features: Iterable[Column]) -> str | None:
    """What to say wherever a model with these features is written to a file."""
    if names := [column.name for column in features if is_scripted(column)]:
        return (
            f"The model needs {listing(names)} as a script made {'them' if names[1:] else 'it'}. "
            "A model file never holds a script, so it cannot predict from raw rows. Send new rows "
            "through the same script first, or do the script's work with other nodes."
        )
    return None
