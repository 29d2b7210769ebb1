"""What flows along a link: a light spec before the run, and a table or model after it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import Any, ClassVar, Self

import numpy as np

from kernelflow import notebook
from kernelflow.node.saved import SavedState, as_saved, saved_fields
from kernelflow.tables.table import Schema, Table

# The metadata of a model's field that its class saves in a way of its own.
SAVED_APART = {"saved": "apart"}

_SHOWN_TABLES = 6


@dataclass(frozen=True)
class Summary:
    """What to show of a model or a result, in the terminal and in the window alike."""

    headline: str
    facts: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)

    def _repr_html_(self) -> str:
        """An SVM has a table for each of its machines, so only the first few are shown."""
        grids = [
            notebook.folded(title, notebook.grid(table.to_pandas(), row_ids=False), is_open=not n)
            for n, (title, table) in enumerate(islice(self.tables.items(), _SHOWN_TABLES))
        ]
        if (more := len(self.tables) - _SHOWN_TABLES) > 0:
            grids.append(notebook.heading("", f"describe().tables has {more:,} more."))
        return notebook.whole(notebook.heading(self.headline), notebook.facts(self.facts), *grids)


@dataclass(frozen=True)
class ModelSpec:
    """What is known of a model before it is fitted. Each family of models has a subclass."""


class Model(ABC):
    """Something fitted on one table, to be applied to others. Never changed once made.

    A subclass that is a dataclass is saved field by field, with no code of its own.
    """

    title: ClassVar[str] = "Model"

    @property
    @abstractmethod
    def spec(self) -> ModelSpec: ...

    @property
    def nbytes(self) -> int:
        """Roughly how much memory it holds."""
        return sum(map(_size, self.to_state().values()))

    def describe(self) -> Summary:
        return Summary(self.title)

    def _repr_html_(self) -> str:
        return self.describe()._repr_html_()

    def to_state(self) -> dict[str, Any]:
        """What a model file keeps: NumPy arrays of numbers, models, and values fit for JSON."""
        own = (one.name for one in fields(self) if one.metadata != SAVED_APART)  # type: ignore[arg-type]
        return {name: as_saved(getattr(self, name)) for name in own}

    @classmethod
    def from_state(cls, state: SavedState) -> Self:
        """The model that `to_state` described. Raises `ValueError` if it makes no sense."""
        return cls.restored(state)

    @classmethod
    def restored(cls, state: SavedState, **given: Any) -> Self:
        """A subclass that reads some fields by itself overrides this, to pass them as `given`."""
        return cls(**saved_fields(cls, state, given))


def _size(value: Any) -> int:
    if isinstance(value, tuple | list):
        return sum(map(_size, value))
    return value.nbytes if isinstance(value, np.ndarray | Model) else 50 + 4 * len(str(value))


Spec = Schema | ModelSpec
Payload = Table | Model


@dataclass(frozen=True)
class PortType:
    """A kind of port. Its `title` reads well after "a": "a table", "a normalizer model"."""

    title: str
    spec: type

    def accepts(self, output: "PortType") -> bool:
        """Whether a link may be made. A port for any model is checked again, by its spec."""
        return issubclass(output.spec, self.spec) or issubclass(self.spec, output.spec)


TABLE = PortType("table", Schema)
ANY_MODEL = PortType("model", ModelSpec)
ANYTHING = PortType("table or model", object)
# The outputs that hold tables about the rows, and not the rows themselves.
RESULT_PORTS = ("statistics", "scores", "trials", "coefficients")


@dataclass(frozen=True)
class Port:
    type: PortType
    description: str
    # An input that may stay unconnected. The node then gets no argument for it.
    optional: bool = False
    # An input of a `Replayer` that takes a list of links.
    many: bool = False
    # An input whose model is to take raw rows, so that the window puts a Pipeline before it.
    wants_pipeline: bool = False
    # For an output: from its node's metrics, what any node that takes it is to be warned of.
    caveat: Callable[[Mapping[str, Any]], str | None] | None = None
    # An optional input that is mostly connected, so that the window links it as it does any other.
    usual: bool = False
