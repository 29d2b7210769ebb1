"""The base class of nodes, and what a running node may ask of the engine."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from kernelflow.node.ports import ModelSpec, Payload, Port, Spec, Summary
from kernelflow.settings.base import Settings
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import Advanced, ReadsFile, WritesFile
from kernelflow.views.view import View

MetricValue = bool | int | float | str | None
Metrics = Mapping[str, MetricValue]
# An output that is None or left out is unknown until the node has run.
Specs = Mapping[str, Spec | None]
Outputs = Mapping[str, Payload]


@dataclass(frozen=True)
class NodeInfo:
    """How a node presents itself. `icon` is a Material Design name; `keywords` help the search."""

    title: str
    category: str = "Other"
    icon: str = "puzzle-outline"
    keywords: tuple[str, ...] = ()


@dataclass
class Context:
    """A running node's line to the engine."""

    # How many threads the node may keep busy.
    threads: int = 1
    on_progress: Callable[[float], None] = lambda _: None
    warnings: list[str] = field(default_factory=list)
    metrics: dict[str, MetricValue] = field(default_factory=dict)
    # What a script has printed, piece by piece. The user sees it as the progress is reported.
    printed: list[str] = field(default_factory=list)
    on_notice: Callable[[str], None] = lambda _: None

    def through(self, on_progress: Callable[[float], None], threads: int = 0) -> "Context":
        """A fresh context for other work, whose progress goes through a function."""
        return Context(threads or self.threads, on_progress, on_notice=self.on_notice)

    def fresh(self) -> "Context":
        """A context for other work on the same threads, reporting to the same place."""
        return self.through(self.on_progress)

    def part(self, place: int, count: int) -> "Context":
        """A fresh context for one of `count` equal parts of the work."""
        return self.through(lambda share: self.progress((place + share) / count))

    def at(self, fraction: float) -> "Context":
        """A fresh context for work too short to count: the progress stays at `fraction`."""
        return self.through(lambda _: self.progress(fraction))

    def relay(self, source: str, warnings: Iterable[str]) -> None:
        """Pass on the warnings of a node that this one has run."""
        self.warnings += (f"'{source}' warns: {warning}" for warning in warnings)

    def progress(self, fraction: float) -> None:
        """Report progress from 0 to 1. Call it often: this is also where a cancelled node stops."""
        self.on_progress(fraction)

    def warn(self, message: str) -> None:
        """Tell the user of something that did not stop the node, with the cause and the cure."""
        self.warnings.append(message)

    def notify(self, message: str) -> None:
        """Tell the user something while the node runs. Only the first shows, and none is kept."""
        self.on_notice(message)

    def record(self, **metrics: MetricValue) -> None:
        self.metrics.update(metrics)


class Node(Settings):
    """A step of a workflow. Its fields are its settings, and its docstring is its help."""

    info: ClassVar[NodeInfo]
    inputs: ClassVar[Mapping[str, Port]] = {}
    outputs: ClassVar[Mapping[str, Port]] = {}
    # The name and meaning of each figure that `execute` records.
    metrics: ClassVar[Mapping[str, str]] = {}
    views: ClassVar[Mapping[str, View]] = {}
    # Whether it judges the predictions in its input `table`, and so must warn of leakage.
    scores_rows: ClassVar[bool] = False
    # Whether it gives tables that can change unseen, as a database's do. It then executes in every
    # run, and the results after it are keyed by what it gave.
    volatile: ClassVar[bool] = False

    @property
    def learns_from_rows(self) -> bool:
        """Whether it fits something to its input `table`, so that scoring those rows is unfair."""
        fits = any(issubclass(port.type.spec, ModelSpec) for port in self.outputs.values())
        return fits and "table" in self.inputs

    def configure(self, *args: Any, **inputs: Any) -> Specs:
        """From the inputs' specs, passed by port name, work out the outputs'.

        Cheap and pure. Raise `NodeError` for any mistake that can be seen without the data. It is
        called again, with the real specs, just before `execute`.
        """
        return {}

    @abstractmethod
    def execute(self, context: Context, /, *args: Any, **inputs: Any) -> Outputs:
        """From the inputs, passed by port name, compute the outputs."""

    def preview(self) -> Summary | None:
        """For a node without inputs, a quick look at what it would give. Raises `NodeError`."""
        return None

    @classmethod
    def summarize(cls, outputs: Outputs, metrics: Metrics) -> Summary | None:
        """What a run reports of this node, if it is one that has a result to tell."""
        return None

    def paths(self, use: type[ReadsFile | WritesFile]) -> dict[str, Path]:
        """The files that the node reads, or writes, by the name of their setting."""
        return {
            name: path
            for name, setting in describe_settings(type(self)).items()
            if setting.hint(use) and (path := getattr(self, name))
        }


class Writer(Node):
    """A node that acts on the world outside, and so runs every time."""

    overwrite_input: Annotated[bool, Advanced()] = Field(
        default=False, description="Allow replacing a file that this workflow reads."
    )
