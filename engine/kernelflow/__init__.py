"""Visual workflows for support vector machines and kernel methods.

The names here run workflows, and those in `kernelflow.extend` make nodes. All else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kernelflow.api import (
        LoadedWorkflow,
        NodeError,
        NodeResult,
        Problem,
        RunResult,
        Table,
        WorkflowError,
        load,
    )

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


def __getattr__(name: str) -> object:
    # On first use, so that the command line is ready for Ctrl-C before pandas starts to load.
    if name in __all__:
        return getattr(import_module("kernelflow.api"), name)
    raise AttributeError(f"module 'kernelflow' has no attribute '{name}'")


def __dir__() -> list[str]:
    return __all__
