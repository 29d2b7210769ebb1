"""Finding a model's chain: its learner and the steps before it, back to where the rows start."""

from collections.abc import Iterator, Mapping, Sequence

from kernelflow.components.nodes import VALUE, ComponentInput
from kernelflow.errors import NodeError
from kernelflow.modelling.replaying import Replayer
from kernelflow.modelling.steps import StepNode, StepSpec
from kernelflow.node.base import Node
from kernelflow.node.ports import TABLE
from kernelflow.node.script import Script
from kernelflow.planning.flattening import scope_of
from kernelflow.planning.outputs import OutputId
from kernelflow.planning.plan import Chain, Plan, Step
from kernelflow.registry import is_ours


class FaultUpstreamError(Exception):
    """A node on the way has a problem of its own, which has been reported."""


def find_chains(plan: Plan, steps: Mapping[str, Step], replayer: Step) -> tuple[Chain, ...]:
    """Raises `NodeError` if one cannot be replayed. `steps` has those before the replayer."""
    walker = _Walker(plan, steps, replayer)
    chains = [walker.chain(link) for port, link in replayer.inputs.items() if port != "table"]
    for place, chain in enumerate(chains):
        first = chains[0]
        if any(chain.model == other.model for other in chains[:place]):
            raise NodeError(f"'{chain.name}' is connected twice. Remove one link.")
        if chain.start != first.start:
            raise NodeError(
                f"The rows of '{first.name}' start at {_named(first.start, steps)} and those of "
                f"'{chain.name}' at {_named(chain.start, steps)}, so they cannot have the same "
                "folds. Feed both from the same output."
            )
    return tuple(chains)


def all_chains(chains: Sequence[Chain], steps: Mapping[str, Step]) -> Iterator[Chain]:
    """These, and those of the replayers that they end in."""
    for chain in chains:
        yield chain
        yield from all_chains(steps[chain.model.node].chains, steps)


def replayed(step: Step, steps: Mapping[str, Step]) -> set[str]:
    """The nodes that a replayer fits again."""
    return {member for chain in all_chains(step.chains, steps) for member in chain.members}


def chain_feeders(step: Step, steps: Mapping[str, Step]) -> set[str]:
    """The nodes whose outputs a replayer takes as they are: the start, and steps fitted apart."""
    return {
        source.node
        for chain in all_chains(step.chains, steps)
        for inputs in chain.members.values()
        for source in inputs.values()
    } - replayed(step, steps)


def figures_used(step: Step, steps: Mapping[str, Step]) -> set[str]:
    """The nodes whose metrics go into the settings of a step, or of those that it fits again."""
    users = [step, *(steps[name] for name in replayed(step, steps))]
    return {name for user in users for name in user.awaits | user.branches_off}


def learners_of(step: Step, steps: Mapping[str, Step]) -> dict[str, str]:
    """The id of the learner at the end of each chain, by its name."""
    ends = (chain.model.node for chain in all_chains(step.chains, steps))
    return {name_beside(step.id, end): end for end in ends if not steps[end].chains}


def planned_learners(step: Step, steps: Mapping[str, Step]) -> dict[str, Node]:
    nodes = {name: steps[end].node for name, end in learners_of(step, steps).items()}
    return {name: node for name, node in nodes.items() if node}


def name_beside(viewer: str, node_id: str) -> str:
    """A node's id as it is written in the component that `viewer` is in."""
    return node_id.removeprefix(f"{scope_of(viewer)}/")


def fits_a_step(node: type[Node]) -> bool:
    return any(issubclass(port.type.spec, StepSpec) for port in node.outputs.values())


def rows_port(node: type[Node]) -> str | None:
    """The output on which a step passes its rows on."""
    if issubclass(node, StepNode) or (fits_a_step(node) and "table" in node.inputs):
        return next((name for name, port in node.outputs.items() if port.type is TABLE), None)
    return None


def _named(output: OutputId, steps: Mapping[str, Step]) -> str:
    node = steps[output.node].node
    is_first = node is not None and next(iter(node.outputs)) == output.port
    return f"'{output.node}'" if is_first else f"'{output.node}.{output.port}'"


class _Walker:
    def __init__(self, plan: Plan, steps: Mapping[str, Step], replayer: Step) -> None:
        self._plan, self._steps, self._replayer = plan, steps, replayer
        link = replayer.inputs.get("table")
        self._wanted_start = self._origin(link) if link else None

    def chain(self, link: OutputId) -> Chain:
        model = self._origin(link)
        name = name_beside(
            self._replayer.id, (model if link.node in self._plan.flat.scopes else link).node
        )
        learner = self._node(model.node)
        if not (learner.learns_from_rows and "table" in self._inputs(model.node)):
            raise NodeError(
                f"The model of '{name}' comes from a {learner.info.title}, and cannot be fitted "
                "again. Connect a learner, or give this model to a Predictor."
            )
        way = self._way_back(self._inputs(model.node)["table"], self._wanted_start)
        *passed, start = way
        self._check_start(name, start)
        members = {model.node, *(one.node for one in passed)}
        for member in list(members):
            members |= self._fitted_aside(member, set(way))
        for member in members:
            self._check_member(member)
        inputs = {member: self._inputs(member) for member in self._plan.in_order(members)}
        return Chain(name, start, tuple(one.node for one in reversed(passed)), model, inputs)

    def _way_back(self, rows: OutputId, stop: OutputId | None) -> list[OutputId]:
        way = [rows]
        while rows != stop and rows.port == rows_port(type(self._node(rows.node))):
            way.append(rows := self._inputs(rows.node)["table"])
        return way

    def _fitted_aside(self, member: str, way: set[OutputId]) -> set[str]:
        """The nodes that fit, on the chain's own rows, a step that `member` applies."""
        found = set()
        for source in self._inputs(member).values():
            if source not in way and fits_a_step(type(self._node(source.node))):
                rows = self._inputs(source.node).get("table")
                branch = self._way_back(rows, None) if rows else []
                if joints := [place for place, one in enumerate(branch) if one in way]:
                    found |= {source.node, *(one.node for one in branch[: joints[0]])}
        return found.union(*(self._fitted_aside(one, way) for one in found - {member}))

    def _check_start(self, name: str, start: OutputId) -> None:
        node, here = self._node(start.node), _named(start, self._steps)
        # A script without inputs is a source of rows, as a reader is.
        if isinstance(node, Script) and self._inputs(start.node) and self._wanted_start != start:
            raise NodeError(
                f"The rows of '{name}' go through the script '{start.node}'. A model never holds "
                "a script, because opening a model file must run no code. To start the chain "
                f"after it, connect {here} to the input 'table'; or do its work with other nodes."
            )
        if self._wanted_start not in (None, start):
            raise NodeError(
                f"The chain of '{name}' starts at {here}, a {node.info.title}, and so cannot be "
                f"replayed from {_named(self._wanted_start or start, self._steps)}. Connect "
                f"{here}, or a step between it and the learner, to the input 'table'."
            )
        takes_rows = [port.type is TABLE for port in node.inputs.values()].count(True) == 1
        if not self._wanted_start and takes_rows and not is_ours(self._steps[start.node].type):
            raise NodeError(
                f"'{start.node}' does not say which kind of step it is, so it cannot be replayed. "
                f"To start after it, connect {here} to the input 'table'."
            )

    def _check_member(self, member: str) -> None:
        node = self._node(member)
        if isinstance(node, StepNode) and (obstacle := node.obstacle()):
            raise NodeError(
                f"'{member}' cannot be replayed on other rows, because {obstacle}. Change that "
                "or, to start after it, connect its output to the input 'table'."
            )
        for loop in self._plan.loops.values():
            if member in loop.members and self._replayer.id not in loop.members:
                raise NodeError(
                    f"'{member}' is inside the loop that begins at '{loop.start}', and cannot be "
                    "replayed from outside. Connect a learner that is not in a loop."
                )

    def _node(self, node_id: str) -> Node:
        step = self._steps.get(node_id)
        if step is None or step.node is None or step.key is None:
            raise FaultUpstreamError
        return step.node

    def _inputs(self, node_id: str) -> dict[str, OutputId]:
        step = self._steps[node_id]
        if isinstance(step.node, Replayer):
            return {"table": step.chains[0].start}
        return {port: self._origin(link) for port, link in step.inputs.items()}

    def _origin(self, output: OutputId) -> OutputId:
        """Where it is made, which may be on the other side of a component's boundary."""
        sources = self._plan.wiring.sources[output.node]
        if output.node in self._plan.flat.scopes:
            port = output.port
        elif self._plan.flat.classes.get(output.node) is ComponentInput:
            port = VALUE
        else:
            return output
        if port not in sources:
            raise FaultUpstreamError
        return self._origin(sources[port])
