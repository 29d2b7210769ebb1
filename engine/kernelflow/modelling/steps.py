"""The steps that prepare rows for a learner. A node's base class says which kind it is."""

import hashlib
import json
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from kernelflow.modelling.checks import require_rows
from kernelflow.node.base import Context, Node, Outputs, Specs
from kernelflow.node.ports import TABLE, Model, ModelSpec, Port, PortType
from kernelflow.settings.hints import ReadsFile
from kernelflow.tables.table import Schema, Table

Mask = NDArray[np.bool_]
# For each column that a step writes, the columns that it reads for that.
Sources = Mapping[str, Sequence[str]]


@dataclass(frozen=True)
class StepSpec(ModelSpec):
    def applied_to(self, table: Schema) -> Schema | None:
        """The columns after the step, or None if only a run can tell. Raises `NodeError`."""
        return None


FITTED_STEP = PortType("fitted step", StepSpec)


class FittedStep(Model):
    """What was learnt from some rows, to prepare any others in the same way."""

    title: ClassVar[str] = "Fitted step"
    # Whether `undo` can turn back each column that it writes.
    reversible: ClassVar[bool] = False

    @property
    def spec(self) -> ModelSpec:
        return StepSpec()

    @abstractmethod
    def sources(self) -> Sources: ...

    @abstractmethod
    def transform(self, context: Context, table: Table) -> Table:
        """The same rows in the same order, prepared. Cells may be missing."""

    def undo(self, name: str, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """The numbers of a column that it writes, in the units that they had before."""
        return values

    def tests(self) -> Sequence[str]:
        """The columns by which it removes rows, if it does."""
        return ()

    def keeps(self, context: Context, table: Table) -> Mask:
        return np.ones(len(table), bool)

    def apply(self, table: Table, context: Context | None = None) -> Table:
        """The rows that it keeps, prepared, and stamped so that a Predictor can tell."""
        context = context or Context()
        try:
            kept = self.keeps(context, table)
            prepared = self.transform(context, table if kept.all() else table.take(kept))
        except KeyError:
            for name in chain(self.tests(), *self.sources().values()):
                table.schema.require(name)
            raise
        return self.stamped(prepared, table.schema)

    def stamped(self, table: Table, before: Schema) -> Table:
        written = [
            replace(table.schema[name], prepared_by=(*before.preparation(read), self.stamp))
            for name, read in self.sources().items()
            if name in table.schema
        ]
        return table.with_history(written)

    @cached_property
    def stamp(self) -> str:
        """Its title, and a word that is the same only for the same fit, also after a file."""
        return stamp_of(self.title, _plain_parts(self))


def _plain_parts(value: Any) -> Iterator[bytes]:
    if isinstance(value, Model):
        value = [part for _, part in sorted(value.to_state().items())]
    if isinstance(value, list | tuple):
        for part in value:
            yield from _plain_parts(part)
    else:
        yield value.tobytes() if isinstance(value, np.ndarray) else json.dumps(value).encode()


def stamp_of(title: str, content: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    for part in content:
        digest.update(part)
    return f"{title} {digest.hexdigest()[:12]}"


def title_of(stamp: str) -> str:
    return stamp.rpartition(" ")[0]


class StepNode(Node):
    """It passes the rows of its input `table` on, and so can be a part of a model's chain."""

    inputs = {"table": Port(TABLE, "The rows to prepare.")}
    outputs = {"table": Port(TABLE, "The prepared rows.")}

    def obstacle(self) -> str | None:
        """Why, with these settings, it cannot be repeated on other rows: "it counts the rows"."""
        return "it reads a file" if self.paths(ReadsFile) else None


class FittingNode(StepNode):
    """It learns from its rows how to prepare them, as a normalizer does."""

    outputs = {**StepNode.outputs, "model": Port(FITTED_STEP, "For an Apply node.")}

    @abstractmethod
    def fit(self, context: Context, table: Table) -> FittedStep: ...

    def execute(self, context: Context, table: Table) -> Outputs:
        require_rows(table)
        step = self.fit(context, table)
        return {"table": step.apply(table, context), "model": step}


class ApplyingNode(StepNode):
    """It applies a step that was fitted elsewhere."""

    inputs = {"model": Port(FITTED_STEP, "From any node that fits a step."), **StepNode.inputs}

    def configure(self, model: StepSpec, table: Schema) -> Specs:
        return {"table": model.applied_to(table)}

    def execute(self, context: Context, model: FittedStep, table: Table) -> Outputs:
        return {"table": model.apply(table, context)}


class RowWiseNode(StepNode):
    """It works out each row from that row alone, as a formula does, and keeps every row."""

    # Whether each column that it writes holds the values of one other, under another name or type.
    reversible: ClassVar[bool] = False

    @abstractmethod
    def sources(self, table: Schema) -> Sources: ...

    def settled(self, table: Schema) -> Self:
        """The same, with any choice of columns that it makes from their history written out."""
        return self


class FilteringNode(StepNode):
    """It says of each row, from that row alone, whether the study is about it."""

    @abstractmethod
    def tests(self, table: Schema) -> Sequence[str]:
        """The columns that it reads."""

    @abstractmethod
    def keeps(self, context: Context, table: Table) -> Mask: ...

    def configure(self, table: Schema) -> Specs:
        return {"table": table}

    def execute(self, context: Context, table: Table) -> Outputs:
        return {"table": table.take(self.keeps(context, table))}


class ResamplingNode(StepNode):
    """It draws, adds or reorders rows: for fitting only, never those to predict or to score."""

    reorders: ClassVar[bool] = False
