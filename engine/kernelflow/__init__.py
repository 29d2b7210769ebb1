"""Visual workflows for support vector machines and kernel methods.

The names here run workflows, and those in `kernelflow.extend` make nodes. All else is internal.
"""

from kernelflow.api import LoadedWorkflow, load
from kernelflow.errors import NodeError, Problem, WorkflowError
from kernelflow.running.results import NodeResult, RunResult
from kernelflow.table import Table

__all__ = [
    "LoadedWorkflow",
    "NodeError",
    "NodeResult",
    "Problem",
    "RunResult",
    "Table",
    "WorkflowError",
    "load",
]
