"""Which of a node's settings a Tuner varies, and the values that the Tuner's model has."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from kernelflow.modelling.replaying import Replayer
from kernelflow.node.base import Metrics
from kernelflow.planning.chains import name_beside, planned_learners, replayed
from kernelflow.planning.flattening import flat_id, scope_of
from kernelflow.planning.plan import Plan
from kernelflow.workflow.variables import bound_variable
from kernelflow.yaml_text.writing import write_inline


class TunedSetting(NamedTuple):
    path: tuple[str, ...]
    tuner: str
    # As text, or None until the Tuner has run.
    value: str | None

    def __str__(self) -> str:
        """The same words for the form and the report."""
        if self.value is None:
            return f"'{self.tuner}' chooses this for its own model. This node keeps its value."
        return f"The model of '{self.tuner}' has {self.value}. This node keeps its own value."


def tuned_settings(
    plan: Plan, node_id: str, metrics_of: Callable[[str], Metrics]
) -> Iterator[TunedSetting]:
    """`metrics_of` gives nothing for a node that has not run."""
    for step in plan.steps.values():
        if isinstance(step.node, Replayer) and node_id in replayed(step, plan.steps):
            scope, best = scope_of(step.id), metrics_of(step.id)
            for name in step.node.varied(planned_learners(step, plan.steps)):
                owner, *path = name.split(".")
                paths = [tuple(path)] if path and flat_id(scope, owner) == node_id else []
                if scope == scope_of(node_id):
                    paths += _bound_to(name, plan.flat.nodes[node_id].settings)
                for one in paths:
                    value = _shown(best[name]) if name in best else None
                    yield TunedSetting(one, name_beside(node_id, step.id), value)


def _bound_to(variable: str, settings: Mapping[str, Any]) -> Iterator[tuple[str, ...]]:
    for name, value in settings.items():
        if isinstance(value, Mapping):
            yield from ((name, *path) for path in _bound_to(variable, value))
        elif bound_variable(value) == variable:
            yield (name,)


def _shown(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.12g}"
    return value if isinstance(value, str) else write_inline(value)
