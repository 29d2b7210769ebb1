"""What flows along a link: a light spec before the run, and a table or model after it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Self

from kernelflow.tables.table import Schema, Table


@dataclass(frozen=True)
class Summary:
    """What to show of a model or a result, in the terminal and in the window alike."""

    headline: str
    facts: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, Table] = field(default_factory=dict)


@dataclass(frozen=True)
class ModelSpec:
    """What is known of a model before it is fitted. Each family of models has a subclass."""


class Model(ABC):
    """Something fitted on one table, to be applied to others. Never changed once made."""

    @property
    @abstractmethod
    def spec(self) -> ModelSpec: ...

    @property
    @abstractmethod
    def nbytes(self) -> int:
        """Roughly how much memory it holds."""

    @abstractmethod
    def describe(self) -> Summary: ...

    @abstractmethod
    def to_state(self) -> dict[str, Any]:
        """What a model file keeps: each value is a NumPy array of numbers, or fit for JSON."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: Mapping[str, Any]) -> Self:
        """The model that `to_state` described. Raises `ValueError` if it makes no sense."""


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


@dataclass(frozen=True)
class Port:
    type: PortType
    description: str
    # An input that may stay unconnected. The node then gets no argument for it.
    optional: bool = False
