"""The values that a search tries for one setting: a list, or a range on a linear or log scale."""

import math
import random
from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator

from kernelflow.extend import suggest
from kernelflow.extend.provisional import ValuesToTry

MAX_TRIALS = 10_000
# A drawn value this close to an end of its range, as a share of the range, is on the edge.
_EDGE_SHARE = 0.05


class Span(BaseModel):
    """`{from: 0.25, to: 256, steps: 6, scale: log}`"""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    low: float = Field(alias="from")
    high: float = Field(alias="to")
    steps: int = Field(default=5, ge=2, le=MAX_TRIALS)
    scale: Literal["linear", "log"] = "linear"
    integer: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low >= self.high:
            raise ValueError("'to' must be more than 'from'")
        if self.scale == "log" and self.low <= 0:
            raise ValueError("a log scale must start above 0")
        return self

    def grid(self) -> list[Any]:
        return list(dict.fromkeys(self._at(share, 12) for share in np.linspace(0, 1, self.steps)))

    def draw(self, generator: random.Random) -> Any:
        if self.integer and self.scale == "linear":
            return generator.randint(round(self.low), round(self.high))
        return self._at(generator.random(), 4)

    def edge(self, value: float) -> str | None:
        warp = math.log if self.scale == "log" and value > 0 else float
        share = (warp(value) - warp(self.low)) / (warp(self.high) - warp(self.low))
        near = min(_EDGE_SHARE, 0.5 / (self.steps - 1))
        return "lower" if share < near else "upper" if share > 1 - near else None

    def _at(self, share: float, digits: int) -> float:
        if self.scale == "log":
            value = self.low * (self.high / self.low) ** share
        else:
            value = self.low + share * (self.high - self.low)
        # Rounded, so that 4 is not 3.9999999999999996, and a value can be typed in again.
        return round(value) if self.integer else float(f"{value:.{digits}g}")


class Choices:
    """`[linear, rbf]`"""

    def __init__(self, values: Sequence[Any]) -> None:
        self._values = [float(one) if isinstance(one, float) else one for one in values]

    def grid(self) -> list[Any]:
        return self._values

    def draw(self, generator: random.Random) -> Any:
        return generator.choice(self._values)

    def edge(self, value: Any) -> str | None:
        # Of two values, either is at an edge.
        if len(self._values) < 3 or not all(map(is_number, self._values)):
            return None
        return {min(self._values): "lower", max(self._values): "upper"}.get(value)


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def parse_range(name: str, written: Any) -> Span | Choices:
    if isinstance(written, list) and written:
        return Choices(written)
    example = "a list like [1, 10], or a range like {from: 0.1, to: 100, steps: 4, scale: log}"
    if not isinstance(written, dict):
        raise ValueError(f"For '{name}', give {example}.")
    try:
        return Span.model_validate(written)
    except ValidationError as error:
        faults = sorted(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key, reason = "".join(map(str, faults[0]["loc"])), faults[0]["msg"]
        if faults[0]["type"] == "extra_forbidden":
            hint = suggest(key, ["from", "to", "steps", "scale", "integer"])
            raise ValueError(f"The range of '{name}' has an unknown key '{key}'. {hint}") from None
        reason = f"'{key}': {reason.lower()}" if key else reason.removeprefix("Value error, ")
        raise ValueError(f"In the range of '{name}', {reason}. Give {example}.") from None


def _all_valid(ranges: dict[str, Any]) -> dict[str, Any]:
    if not ranges:
        raise ValueError(
            "Name at least one setting to vary, like {learn.overlap_penalty: [1, 10]}."
        )
    for name, written in ranges.items():
        parse_range(name, written)
    return ranges


ValidRanges = Annotated[dict[str, Any], AfterValidator(_all_valid)]
Ranges = Annotated[ValidRanges, ValuesToTry()]
