"""The Parameter Search Start node."""

import math
import random
from itertools import product
from typing import Annotated, Any, Literal

from pydantic import Field

from kernelflow.extend import (
    TABLE,
    Automatic,
    Context,
    NodeError,
    NodeInfo,
    Outputs,
    Port,
    Schema,
    ShowWhen,
    Specs,
    Table,
)
from kernelflow.extend.provisional import Iteration, LoopStart
from kernelflow_nodes.loops.ranges import MAX_TRIALS, Choices, Ranges, Span, parse_range

RANDOM_ONLY = ShowWhen("strategy", ("random",))


class ParameterSearchStart(LoopStart):
    """Begins a search for the best settings: the nodes after it run once for each trial.

    Name each setting as `NODE.SETTING`, or name a variable, and give it a list of values or a
    range such as `{from: 0.25, to: 256, steps: 6, scale: log}`. Put a cross-validation inside the
    loop, and end it with a Parameter Search End. Search on training rows only. Nodes that do not
    depend on the varied settings run just once.
    """

    info = NodeInfo(
        "Parameter Search Start",
        "Loops",
        "tune-variant",
        ("tune", "grid search", "random search", "optimization", "hyperparameter", "GridSearchCV"),
    )
    inputs = {"table": Port(TABLE, "The rows to search on.")}
    outputs = {"table": Port(TABLE, "The same rows, in every trial.")}
    end_type = "parameter_search_end"
    constant_outputs = True

    ranges: Ranges = Field(
        description="The values to try, by setting, like {learn.overlap_penalty: [1, 10, 100]}. A "
        "range has from, to, steps (5), scale (linear or log) and integer (false)."
    )
    strategy: Literal["grid", "random"] = Field(
        default="grid", description="Try every combination, or draw some at random."
    )
    trials: Annotated[int, RANDOM_ONLY] = Field(
        default=30, ge=1, le=MAX_TRIALS, description="The number of combinations to draw."
    )
    seed: Annotated[int, RANDOM_ONLY] = Field(
        default=42, description="The same seed draws the same combinations every time."
    )
    show: Annotated[int | None, Automatic("the best")] = Field(
        default=None,
        ge=1,
        title="Show trial",
        description="The trial, counted from 1, whose outputs the nodes inside the loop show. "
        "The one after the last has the defaults.",
    )

    @property
    def learns_from_rows(self) -> bool:
        return True  # Choosing settings by their score on some rows is fitting to those rows.

    @property
    def parsed_ranges(self) -> dict[str, Span | Choices]:
        return {name: parse_range(name, written) for name, written in self.ranges.items()}

    def varied(self) -> dict[str, list[Any]]:
        return {name: values.grid() for name, values in self.parsed_ranges.items()}

    def configure(self, table: Schema) -> Specs:
        size = math.prod(map(len, self.varied().values()))
        if self.strategy == "grid" and size > MAX_TRIALS:
            raise NodeError(
                f"The grid has {size:,} combinations, and the limit is {MAX_TRIALS:,}. Use fewer "
                "values, or 'strategy: random'.",
                "ranges",
            )
        return {"table": table}

    def iterations(self, context: Context, table: Table) -> list[Iteration]:
        """The trials, and last of all the defaults to compare them with."""
        if self.strategy == "grid":
            combinations: Any = product(*self.varied().values())
        else:
            generator, ranges = random.Random(self.seed), self.parsed_ranges.values()
            combinations = ([one.draw(generator) for one in ranges] for _ in range(self.trials))
        trials = [
            Iteration(f"trial {number}", overrides=dict(zip(self.ranges, values, strict=True)))
            for number, values in enumerate(combinations, 1)
        ]
        # A variable has no default but the value that it is given.
        defaults = {name: None for name in self.ranges if "." in name}
        return [*trials, Iteration("the trial of the defaults", overrides=defaults)]

    def execute(self, context: Context, table: Table, iteration: Iteration) -> Outputs:
        return {"table": table}
