"""Tables that the caller gives in place of a node's outputs."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, NamedTuple

from pydantic import Field

from kernelflow.components.nodes import Component
from kernelflow.errors import NodeError, listing, suggest
from kernelflow.node.base import Context, Node, NodeInfo, Outputs, Specs
from kernelflow.node.loops import LoopEnd, LoopStart
from kernelflow.node.ports import TABLE, Port
from kernelflow.planning.flattening import FlatWorkflow
from kernelflow.planning.wiring import wire
from kernelflow.settings.hints import Verbatim
from kernelflow.tables.frames import digest_of, table_of
from kernelflow.tables.table import Table


class _Given(NamedTuple):
    table: Table
    warnings: list[str]


class GivenTables(Node):
    """Stands in for a node, and gives what the caller passed."""

    info = NodeInfo("Given table")

    # These key the result.
    digests: Annotated[dict[str, str], Verbatim()]
    given: Annotated[Any, Verbatim()] = Field(exclude=True, repr=False)

    def configure(self) -> Specs:
        return {port: one.table.schema for port, one in self.given.items()}

    def execute(self, context: Context) -> Outputs:
        first = self.given[next(iter(self.outputs))].table
        context.record(rows=len(first), columns=len(first.schema.columns))
        context.warnings += (warning for one in self.given.values() for warning in one.warnings)
        return {port: one.table for port, one in self.given.items()}


def put_in(flat: FlatWorkflow, frames: Mapping[str, Any]) -> None:
    """Replace nodes by DataFrames, each named `NODE` or `NODE.PORT`. Raises `NodeError`."""
    by_node: dict[str, dict[str, _Given]] = {}
    for name, frame in frames.items():
        try:
            node_id, port = _output_named(flat, name)
            warnings: list[str] = []
            table = frame if isinstance(frame, Table) else table_of(frame, warnings.append)
        except NodeError as error:
            raise NodeError(f"Cannot give a table for '{name}'. {error}") from error
        by_node.setdefault(node_id, {})[port] = _Given(
            Table(table.to_pandas(), table.schema), warnings
        )
    used = {source for inputs in wire(flat, {}).inputs.values() for source in inputs.values()}
    for node_id, given in by_node.items():
        ports = flat.classes[node_id].outputs
        if lacking := [one for one in ports if (node_id, one) in used and one not in given]:
            raise NodeError(
                f"With a table given for it, '{node_id}' does not run, but other nodes need its "
                f"output {listing(lacking)}. Give each table as '{node_id}.PORT', or give one for "
                "an earlier node."
            )
        digests = {port: digest_of(one.table) + str(one.warnings) for port, one in given.items()}
        settings = {"digests": digests, "given": given}
        flat.nodes[node_id] = replace(flat.nodes[node_id], inputs={}, settings=settings)
        flat.classes[node_id] = _with_outputs(tuple(port for port in ports if port in given))


def _output_named(flat: FlatWorkflow, name: str) -> tuple[str, str]:
    node_id, _, port = name.partition(".")
    if (found := flat.classes.get(node_id)) is None:
        raise NodeError(f"There is no node '{node_id}'. {suggest(node_id, flat.classes)}")
    if issubclass(found, Component | LoopStart | LoopEnd):
        raise NodeError("It is a component, or a loop's start or end. Name a node before it.")
    tables = [own for own, output in found.outputs.items() if output.type.accepts(TABLE)]
    if not tables:
        raise NodeError(f"A {found.info.title} gives no table. Name a node that does.")
    if port and port not in tables:
        raise NodeError(f"It has no table '{port}'. {suggest(port, tables)}")
    return node_id, port or tables[0]


@cache
def _with_outputs(ports: tuple[str, ...]) -> type[Node]:
    class WithOutputs(GivenTables):
        outputs = dict.fromkeys(ports, Port(TABLE, "As it was given."))
        metrics = {"rows": "The number of rows.", "columns": "The number of columns."}

    return WithOutputs
