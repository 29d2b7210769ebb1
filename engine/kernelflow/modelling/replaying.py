"""Nodes that fit other nodes again: on folds, with other settings, or into one model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal, NamedTuple

from kernelflow.modelling.pipeline import Pipeline
from kernelflow.modelling.steps import Mask
from kernelflow.node.base import Context, Metrics, Node, Outputs, Specs
from kernelflow.node.loops import Iteration, Round
from kernelflow.node.ports import TABLE, Port
from kernelflow.tables.table import Schema, Table

Purpose = Literal["bundle", "tune", "compare"]
CHAIN_START = Port(
    TABLE,
    "Where the chain is to start, if not at the nearest reader, split, join or GroupBy.",
    optional=True,
)


@dataclass(frozen=True, kw_only=True)
class Replay(Iteration):
    """An iteration that fits one model's chain, with its `overrides`, as often as it needs."""

    model: str


class Choice(NamedTuple):
    """What a replayer has settled on: one of its models, and values for that one's chain."""

    model: str
    overrides: Mapping[str, Any] = {}


# By the replayer's id.
Choices = Mapping[str, Choice]


class Study(ABC):
    """The chains of a replayer's models, by the name of the node that gives each model."""

    @property
    @abstractmethod
    def models(self) -> Sequence[str]: ...

    @property
    @abstractmethod
    def rows(self) -> Table:
        """Those at the start of every chain."""

    @property
    @abstractmethod
    def learners(self) -> Mapping[str, Node]:
        """The learner at the end of each chain, by the name that `overrides` know it by."""

    @property
    @abstractmethod
    def steps(self) -> Mapping[str, Node]:
        """Likewise the other nodes of the chains, any replayers in them included."""

    @abstractmethod
    def fit(
        self,
        context: Context,
        model: str,
        rows: Mask | None = None,
        overrides: Mapping[str, Any] | None = None,
    ) -> Pipeline:
        """Fit a chain on some of the rows, or on all. Records the `seconds` that its nodes took."""

    @abstractmethod
    def choices(self, context: Context, model: str) -> Choices:
        """What the replayers that a chain ends in choose on all the rows."""

    @abstractmethod
    def keeping(self, choices: Choices) -> "Study":
        """The same, but those replayers fit just what they chose, and do not search again."""

    @abstractmethod
    def studied(self, context: Context, model: Pipeline, rows: Mask) -> tuple[Table, Table]:
        """`model.studied` for some of the rows, worked out once for all trials with those steps."""

    @abstractmethod
    def run(self, context: Context, replays: Sequence[Replay]) -> list[Round]:
        """Call the replayer's `replay` for each, side by side, unless the cache has the result."""


class Replayer(Node):
    """Each of its inputs but `table` is a model, whose chain it gets as a `Study`."""

    # Whether `Study.run` goes on after a failure. If not, it raises.
    tolerates_failures: ClassVar[bool] = False
    # What the window adds it for.
    purpose: ClassVar[Purpose | None] = None

    @property
    def learns_from_rows(self) -> bool:
        return True

    def configure(self, table: Schema, learners: Mapping[str, Node]) -> Specs:
        """`table` is at the start of the chains, whether or not that input is connected."""
        return {}

    def varied(self, learners: Mapping[str, Node]) -> Mapping[str, Sequence[Any]]:
        """The settings and variables that it overrides, each with some of its values."""
        return {}

    def fitting_metrics(self, learner: Node, spec: object) -> Mapping[str, str]:
        """The titles of the values that its setting `metric` can have, the usual one first.

        `spec` is that of the learner's model, or None if it is not yet known.
        """
        return {}

    def choice(self, models: Sequence[str], metrics: Metrics) -> Choice:
        """What it has settled on, from the figures that it recorded."""
        return Choice(models[0])

    def metric_names(self, models: Sequence[str], learners: Mapping[str, Node]) -> list[str]:
        return [*self.varied(learners), *self.metrics]

    @abstractmethod
    def execute(self, context: Context, study: Study) -> Outputs: ...

    def replay(self, context: Context, study: Study, replay: Replay) -> Outputs:
        """What it does in one iteration, which may be on another machine.

        The study has the iteration's overrides. The result is cached by the chain and the
        iteration's `identity`, and by nothing else.
        """
        return {}
