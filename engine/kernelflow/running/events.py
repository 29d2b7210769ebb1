"""What a run tells its listener. Events may come from any thread."""

from collections.abc import Callable
from dataclasses import dataclass

from kernelflow.planning.plan import Plan, Step
from kernelflow.running.results import NodeResult


@dataclass(frozen=True)
class Started:
    step: Step


@dataclass(frozen=True)
class Progressed:
    step: Step
    fraction: float


@dataclass(frozen=True)
class Printed:
    """All that a running script has printed so far. Its result has the whole."""

    step: Step
    text: str


@dataclass(frozen=True)
class Notified:
    """Advice that holds while the step runs, and is no part of its result. At most one a step."""

    step: Step
    text: str


@dataclass(frozen=True)
class Finished:
    """Sent once for every node of the run, also if it was cached, skipped or cancelled."""

    step: Step
    result: NodeResult
    # After a volatile node, the plan by which the run goes on. It has other keys from here on.
    plan: Plan | None = None


Event = Started | Progressed | Printed | Notified | Finished
Listener = Callable[[Event], None]
