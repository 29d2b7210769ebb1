"""Train the machines of one fit, side by side, within the memory budget."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from kernelflow_ml.arrays import Floats, Rows
from kernelflow_ml.gram.matrices import LARGEST_CACHED
from kernelflow_ml.gram.source import SMALL, GramSource
from kernelflow_ml.kernels import Kernel
from kernelflow_ml.resources import Resources
from kernelflow_ml.smo.problem import Problem
from kernelflow_ml.smo.solver import Allowance, Solution, Solver
from kernelflow_ml.team import Team, assemble

Result = TypeVar("Result")

_BYTES_PER_VARIABLE = 250  # The solver's vectors, temporary ones included.
_BYTES_PER_NEWTON_VALUE = 32  # A block, its free part, and that part's factor and work space.
_LARGEST_NEWTON_BLOCK = 2800  # A factorization cannot be cancelled, so it must be brief.


@dataclass
class Trainer:
    """Solves problems for one machine, and reports them as its `share` of the progress."""

    source: GramSource
    allowance: Allowance
    team: Team
    share: float
    steps: int = 0  # Taken so far, over all its problems.
    _reached: float = 0.0

    def solve(self, problem: Problem, tolerance: float) -> Solution:
        """The solution, or the best that could be found: look at its gap."""
        allowance = replace(self.allowance, steps=self.allowance.steps - self.steps)
        solver = Solver(problem, self.source, allowance, tolerance, self.reach)
        solution = solver.solve()
        self.steps += solver.steps
        return solution

    @property
    def is_out_of_steps(self) -> bool:
        """Whether the caller's limit has stopped it, so that a wide gap proves nothing."""
        return self.steps >= self.allowance.steps

    def split(self, parts: int) -> list["Trainer"]:
        """Trainers that divide this one's share among them."""
        share, self.share = self.share / parts, 0.0
        return [replace(self, share=share) for _ in range(parts)]

    def reach(self, fraction: float) -> None:
        """Report progress. The gap goes up and down, but the fraction shown never falls."""
        gain = max(min(fraction, 1.0) - self._reached, 0.0)
        self._reached += gain
        self.team.advance(gain * self.share)


def train(
    jobs: Sequence[Callable[[Trainer], Result]],
    sizes: Sequence[int],
    x: Rows,
    kernel: Kernel,
    resources: Resources,
    *,
    balanced: bool = True,
    max_steps: float = math.inf,
) -> tuple[list[Result], Floats | None]:
    """Run jobs that have these numbers of variables. Also return the source's `origin`."""
    total, largest, budget = sum(sizes), max(sizes), resources.memory_bytes
    small = total <= SMALL
    row_bytes = 8 * (x.shape[1] + 2)
    store = isinstance(x, np.ndarray) and max(x.shape[0], largest) * row_bytes <= budget // 5
    newton_rows = max(math.isqrt(budget // 4 // _BYTES_PER_NEWTON_VALUE), 256)
    allowance = Allowance(budget // 3, min(newton_rows, _LARGEST_NEWTON_BLOCK), max_steps)
    each = largest * (_BYTES_PER_VARIABLE + 2 * store * row_bytes) + max(
        min(8 * min(largest, LARGEST_CACHED) ** 2, allowance.cache_bytes),
        _BYTES_PER_NEWTON_VALUE * min(largest, allowance.newton_rows) ** 2,
    )
    at_once = max((budget - store * x.shape[0] * row_bytes) // each, 1)
    with assemble(replace(resources, threads=1) if small else resources) as team:
        source = GramSource(kernel, x, team, small=small, balanced=balanced, store=store)

        def run(number: int) -> Result:
            trainer = Trainer(source, allowance, team, sizes[number] / total)
            result = jobs[number](trainer)
            trainer.reach(1.0)
            return result

        order = np.argsort(np.negative(sizes), kind="stable").tolist()  # The longest first.
        results = dict(zip(order, team.map(run, order, at_once), strict=True))
    return [results[number] for number in range(len(jobs))], source.origin
