"""A step that has nothing to fit, such as a formula or a filter, as a part of a pipeline."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from pydantic import ValidationError

from kernelflow.modelling.steps import FilteringNode, FittedStep, Mask, RowWiseNode, Sources
from kernelflow.node.base import Context, Node
from kernelflow.node.ports import Summary
from kernelflow.node.saved import SavedState, require_consistent
from kernelflow.registry import node_class
from kernelflow.tables.table import Schema, Table
from kernelflow.yaml_text.writing import write_inline


@dataclass(frozen=True)
class NodeStep(FittedStep):
    node_type: str
    settings: dict[str, Any]
    # What the node said of its columns, on the rows that it was drawn for.
    writes: dict[str, tuple[str, ...]]
    tested: tuple[str, ...]

    @classmethod
    def of(cls, node_type: str, node: RowWiseNode | FilteringNode, table: Schema) -> Self:
        if isinstance(node, FilteringNode):
            return cls(node_type, _written(node), {}, tuple(node.tests(table)))
        writes = {name: tuple(read) for name, read in node.sources(table).items()}
        return cls(node_type, _written(node.settled(table)), writes, ())

    @cached_property
    def node(self) -> RowWiseNode | FilteringNode:
        """A model file may come from anyone, and so can hold no node that does more than this."""
        found = node_class(self.node_type)
        if not issubclass(found, RowWiseNode | FilteringNode):
            raise ValueError(f"a {found.info.title} cannot be a step")
        try:
            node = found.model_validate(self.settings)
        except ValidationError:
            raise ValueError(f"a {found.info.title} with those settings makes no sense") from None
        if obstacle := node.obstacle():
            raise ValueError(f"its {found.info.title} cannot be a step, because {obstacle}")
        return node

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        step = super().restored(state, **given)
        require_consistent("settings", step.node)
        return step

    @property
    def reversible(self) -> bool:  # type: ignore[override]
        return isinstance(self.node, RowWiseNode) and self.node.reversible

    def sources(self) -> Sources:
        return self.writes

    def tests(self) -> Sequence[str]:
        return self.tested

    def keeps(self, context: Context, table: Table) -> Mask:
        if isinstance(self.node, FilteringNode):
            return self.node.keeps(context, table)
        return super().keeps(context, table)

    def transform(self, context: Context, table: Table) -> Table:
        if isinstance(self.node, FilteringNode):
            return table
        prepared = self.node.execute(context, table=table)["table"]
        assert isinstance(prepared, Table)
        return prepared

    def describe(self) -> Summary:
        return Summary(write_inline(self.settings).strip("{}"))

    @property
    def title(self) -> str:  # type: ignore[override]
        return self.node.info.title


def _written(node: Node) -> dict[str, Any]:
    return node.model_dump(mode="json", exclude_unset=True)
