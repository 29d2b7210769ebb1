"""What every kernel does: it finds its columns, learns from the training rows, and is bound."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from kernelflow.extend import ColumnType, NodeError, Schema, Variant, listing
from kernelflow.extend.provisional import NUMBERS_AND_VECTORS, SavedState
from kernelflow_ml.kernel_families.composed import Bound as Bound
from kernelflow_ml.resources import Resources
from kernelflow_nodes.kernels.rows import FeatureRows

# Whatever a kernel learns from the training rows that is too large to be a setting. A model
# file keeps it under these names, so each value is an array or fit for JSON.
Learnt = Mapping[str, Any]


@dataclass(frozen=True)
class AvailableColumns:
    """The columns that a node has for its kernel. `at` is the path of the setting that asks."""

    schema: Schema
    features: tuple[str, ...]
    target: str | None
    # Whether the kernel that asks can take a vector column among its numbers.
    allows_vectors: bool = True

    def numbers(self, chosen: tuple[str, ...] | None, at: str) -> tuple[str, ...]:
        if chosen is None and not self.features:
            raise NodeError(
                "There is no numeric column to learn from. Check 'features', and the column types "
                "where the table is read. For text, use a Text Vectorizer; for sequences or "
                "graphs, a kernel for them.",
                "features",
            )
        for name in chosen or ():
            self._check(name, at, *NUMBERS_AND_VECTORS)
        names = tuple(dict.fromkeys(chosen)) if chosen else self.features
        if not self.allows_vectors and (
            refused := [name for name in self.schema.names(ColumnType.VECTOR) if name in names]
        ):
            raise NodeError(
                f"Column '{refused[0]}' holds vectors, which this kernel cannot take. Use the "
                "linear, polynomial, RBF or hypertangent kernel by itself, or set 'features' to "
                "other columns.",
                at.removesuffix(".columns"),
            )
        return names

    def without_vectors(self) -> Self:
        return replace(self, allows_vectors=False)

    def text(self, chosen: str | None, at: str, besides: str | None = None) -> str:
        if chosen is not None:
            self._check(chosen, at, ColumnType.TEXT)
            return chosen
        names = [
            name
            for name in self.schema.in_use(ColumnType.TEXT)
            if name not in (self.target, besides) and not self.schema[name].predicts
        ]
        if not names:
            other = f" other than the target '{self.target}'" if self.target else ""
            raise NodeError(
                f"This kernel reads a text column, and the table has none{other}. Check the column "
                "types where the table is read, or choose another kernel.",
                at,
            )
        if len(names) > 1:
            raise NodeError(f"Set '{at}' to the column to read: one of {listing(names)}.", at)
        return names[0]

    def _check(self, name: str, at: str, *types: ColumnType) -> None:
        self.schema.require(name, *types, setting=at)
        if name == self.target:
            raise NodeError(f"'{name}' is the target, so the kernel cannot read it.", at)


class KernelSettings(Variant):
    """The first line of a subclass's docstring is its formula."""

    # Declared here so that it comes first wherever a kernel is written out.
    type: str

    @abstractmethod
    def placed(self, available: AvailableColumns, at: str) -> Self:
        """The same, with every column named and checked. `at` is this setting's path."""

    @abstractmethod
    def reads(self) -> dict[str, ColumnType]:
        """The columns that it names."""

    def fit(self, rows: FeatureRows, resources: Resources) -> tuple[Self, Learnt]:
        """The same, with whatever was left out settled from the training rows."""
        return self, {}

    def restore(self, saved: SavedState, known: FeatureRows) -> Learnt:
        """What `fit` learnt, from a model file. Raises unless the kernel can work with it."""
        return {}

    @abstractmethod
    def bind(
        self, learnt: Learnt, known: FeatureRows, new: FeatureRows, resources: Resources
    ) -> Bound:
        """A fitted kernel, ready to compare some of its training rows with these and new ones."""

    def leaves(self) -> Iterator["KernelSettings"]:
        """The kernels that it is composed of, or else itself."""
        yield self

    def describe(self) -> str:
        """A fitted kernel in a few words: "Polynomial, power 2, bias 1, gamma 1"."""
        values = self.model_dump(exclude={"type", "columns"}, exclude_none=True)
        return ", ".join([self.title, *(_phrase(name, value) for name, value in values.items())])


def _phrase(name: str, value: object) -> str:
    if isinstance(value, bool):
        return f"{name} {'on' if value else 'off'}".replace("_", " ")
    return f"{name} '{value}'" if isinstance(value, str) else f"{name} {value:.6g}"
