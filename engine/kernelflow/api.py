"""Running workflows from Python."""

import os
import warnings
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from kernelflow.caching.cache import Cache
from kernelflow.caching.disk_cache import DiskCache
from kernelflow.errors import Problem
from kernelflow.planning.planner import make_plan
from kernelflow.running.cluster import spreader_for
from kernelflow.running.results import RunResult
from kernelflow.running.runner import run_plan
from kernelflow.running.scenes import scene_of
from kernelflow.workflow_file import read_workflow


class LoadedWorkflow:
    """A workflow file, ready to run. Later runs reuse every result that a change leaves valid."""

    def __init__(
        self, path: str | os.PathLike[str], *, cache: str | os.PathLike[str] | None = None
    ) -> None:
        self._workflow = read_workflow(Path(path).expanduser().absolute())
        disk = None if cache is None else DiskCache(Path(cache).expanduser().absolute())
        self._cache = Cache(disk=disk)

    def validate(
        self, overrides: Mapping[str, Any] | None = None, *, tables: Mapping[str, Any] | None = None
    ) -> list[Problem]:
        """Every problem that can be found without executing."""
        return list(make_plan(self._workflow, overrides, tables=tables).problems)

    def run(
        self,
        overrides: Mapping[str, Any] | None = None,
        *,
        tables: Mapping[str, Any] | None = None,
        only: Iterable[str] | None = None,
        scheduler: str | None = None,
        allow_scripts: bool = False,
    ) -> RunResult:
        """Execute all nodes, or `only` these and what they need.

        `overrides` sets variables (`"penalty"`) and settings (`"learn.kernel.sigma"`) for this run.
        `tables` has DataFrames to take the place of nodes' outputs, by `"NODE"` or `"NODE.PORT"`.
        With the address of a Dask `scheduler`, the iterations of loops run on its cluster.
        Scripts run only with `allow_scripts`, which is for a workflow whose code you trust.
        An invalid workflow raises `WorkflowError`. A node that fails does not: see `RunResult.ok`.
        """
        plan = make_plan(self._workflow, overrides, tables=tables)
        named = [only] if isinstance(only, str) else only
        targets = None if named is None else [plan.step(node_id).id for node_id in named]
        plan = plan.runnable(targets, allow_scripts=allow_scripts)
        with spreader_for(scheduler) as spread:
            result = run_plan(plan, targets, cache=self._cache, spread=spread)
        if (disk := self._cache.disk) and disk.complaint:
            warnings.warn(disk.complaint, stacklevel=2)
            disk.complaint = None
        return RunResult(
            {
                name: replace(one, scene=scene_of(plan, name, result)) if one.product else one
                for name, one in result.items()
            }
        )

    def _repr_html_(self) -> str:
        from kernelflow.report.page import picture_html

        return picture_html(self._workflow)

    def __repr__(self) -> str:
        return f"<workflow {self._workflow.path}: {', '.join(self._workflow.nodes)}>"


def load(
    path: str | os.PathLike[str], *, cache: str | os.PathLike[str] | None = None
) -> LoadedWorkflow:
    """Open a workflow file. Raises `WorkflowError` if it is missing or is not a workflow.

    With a `cache` folder, results are also kept there, for later processes.
    """
    return LoadedWorkflow(path, cache=cache)
