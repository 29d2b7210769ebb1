"""Making up column names that are not taken."""

from collections.abc import Container
from itertools import count


def unique_name(wanted: str, taken: Container[str]) -> str:
    """`wanted`, or else `wanted (#1)`, `wanted (#2)`, … as KNIME has it."""
    if wanted not in taken:
        return wanted
    return next(name for number in count(1) if (name := f"{wanted} (#{number})") not in taken)
