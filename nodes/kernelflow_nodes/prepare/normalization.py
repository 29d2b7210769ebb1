"""The normalizer's model: `scale * x + shift` for each column, with KNIME's arithmetic."""

import math
from dataclasses import astuple, dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kernelflow.extend import Model, ModelSpec, PortType, Summary, Table, counted
from kernelflow.extend.provisional import (
    SavedState,
    require_consistent,
    saved_names,
    saved_numbers,
    saved_value,
)

Method = Literal["min_max", "z_score", "decimal_scaling"]
Values = NDArray[np.float64]
METHOD_TITLES = {"min_max": "Min-max", "z_score": "Z-score", "decimal_scaling": "Decimal scaling"}


@dataclass(frozen=True)
class Scaling:
    """One column's transformation, and the range of the values that it was fitted on."""

    scale: float
    shift: float
    minimum: float
    maximum: float

    @property
    def is_usable(self) -> bool:
        """Whether its arithmetic stays within float64, on any value that can be computed with."""
        return 0 < self.scale < 1e200 and math.isfinite(self.shift)


@dataclass(frozen=True)
class NormalizationSpec(ModelSpec):
    columns: tuple[str, ...]


NORMALIZATION = PortType("normalizer model", NormalizationSpec)


@dataclass(frozen=True)
class Normalization(Model):
    method: Method
    scalings: dict[str, Scaling]
    # The range that min-max maps onto.
    bounds: tuple[float, float]

    @property
    def spec(self) -> NormalizationSpec:
        return NormalizationSpec(tuple(self.scalings))

    @property
    def nbytes(self) -> int:
        return 200 * len(self.scalings)

    def apply(self, name: str, values: Values) -> Values:
        scaling = self.scalings[name]
        scaled = scaling.scale * values + scaling.shift
        if self.method == "min_max":
            # Rounding must not push the fitted extremes out of the range.
            clipped = np.clip(scaled, *self.bounds)
            barely_out = np.abs(scaled - clipped) < 1e-10 * (self.bounds[1] - self.bounds[0])
            return np.where(barely_out, clipped, scaled)
        return scaled

    def undo(self, name: str, values: Values) -> Values:
        scaling = self.scalings[name]
        return (values - scaling.shift) / scaling.scale

    def to_state(self) -> dict[str, Any]:
        scales, shifts, minimums, maximums = np.array(list(map(astuple, self.scalings.values()))).T
        bounds = {"new_min": self.bounds[0], "new_max": self.bounds[1]}
        return {
            "method": self.method,
            **(bounds if self.method == "min_max" else {}),
            "columns": list(self.scalings),
            "scales": scales,
            "shifts": shifts,
            "minimums": minimums,
            "maximums": maximums,
        }

    @classmethod
    def from_state(cls, state: SavedState) -> Self:
        method, names = saved_value(state, "method", Method), saved_names(state, "columns")
        bounds = 0.0, 1.0
        if method == "min_max":
            bounds = saved_value(state, "new_min", float), saved_value(state, "new_max", float)
        scales, shifts = (saved_numbers(state, key, len(names)) for key in ("scales", "shifts"))
        # A column without any value has no range.
        lows, highs = (
            saved_numbers(state, k, len(names), gaps=True) for k in ("minimums", "maximums")
        )
        require_consistent("new_max", bounds[0] < bounds[1])
        require_consistent("scales", names and (scales > 0).all())
        require_consistent("maximums", not (highs < lows).any())
        rows = np.column_stack([scales, shifts, lows, highs]).tolist()
        return cls(method, {n: Scaling(*row) for n, row in zip(names, rows, strict=True)}, bounds)

    def describe(self) -> Summary:
        facts = {"Formula": "scale × x + shift"}
        if self.method == "min_max":
            facts["Range"] = f"{self.bounds[0]:g} to {self.bounds[1]:g}"
        parameters = pd.DataFrame(
            [(name, s.scale, s.shift, s.minimum, s.maximum) for name, s in self.scalings.items()],
            columns=["Column", "Scale", "Shift", "Fitted minimum", "Fitted maximum"],
        )
        headline = f"{METHOD_TITLES[self.method]} for {counted(len(self.scalings), 'column')}"
        return Summary(headline, facts, {"Parameters": Table(parameters)})


def fit_scaling(values: Values, method: Method, bounds: tuple[float, float]) -> Scaling:
    """`values` are computable or NaN. A column without any value is left as it is."""
    present = values[~np.isnan(values)]
    if not len(present):
        return Scaling(1.0, 0.0, math.nan, math.nan)
    low, high = float(present.min()), float(present.max())
    match method:
        case "min_max":
            unit, width = (1 / (high - low) if high > low else 1.0), bounds[1] - bounds[0]
            scale, shift = unit * width, (-low * unit) * width + bounds[0]
        case "z_score":
            # In units of a power of two, which changes no digit, the squares stay within range.
            size = math.ldexp(1, math.frexp(high - low)[1])
            scale = 1 / float((present / size).std(ddof=1)) / size if high > low else 1.0
            shift = -(float(present.mean()) if high > low else low) * scale
        case "decimal_scaling":
            digits = next((j for j in range(308) if max(-low, high) / 10.0**j <= 1), 308)
            scale, shift = 1 / 10.0**digits, 0.0
    return Scaling(scale, shift, low, high)
