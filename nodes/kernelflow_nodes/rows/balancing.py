"""What the nodes that balance classes share."""

from dataclasses import replace

from kernelflow.extend import Table


def balanced_unasked(table: Table, column: str) -> Table:
    """Marked, so that a learner with another target can tell."""
    others = (one for one in table.schema if one.name != column)
    return table.with_history(replace(one, balanced_by=column) for one in others)
