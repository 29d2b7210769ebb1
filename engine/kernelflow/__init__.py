"""Visual workflows for support vector machines and kernel methods.

The names here run workflows, and those in `kernelflow.extend` make nodes. docs/python.md says what
of them is public. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from kernelflow.errors import NodeError, Problem, WorkflowError

if TYPE_CHECKING:
    from kernelflow.api import LoadedWorkflow, load
    from kernelflow.loaded_model import LoadedModel, load_model
    from kernelflow.running.results import NodeResult, RunResult
    from kernelflow.tables.table import Table

__all__ = [
    "LoadedModel",
    "LoadedWorkflow",
    "NodeError",
    "NodeResult",
    "Problem",
    "RunResult",
    "Table",
    "WorkflowError",
    "load",
    "load_model",
]
# Imported on first use, so that the command line is ready for Ctrl-C before pandas starts to load.
_MODULES = {
    "LoadedWorkflow": "api",
    "load": "api",
    "LoadedModel": "loaded_model",
    "load_model": "loaded_model",
    "NodeResult": "running.results",
    "RunResult": "running.results",
    "Table": "tables.table",
}


def __getattr__(name: str) -> object:
    if name in _MODULES:
        return getattr(import_module(f"kernelflow.{_MODULES[name]}"), name)
    raise AttributeError(f"module 'kernelflow' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
