"""What learners and the Predictor share in calling the mathematics: its budget and its errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from pydantic import Field

from kernelflow.extend import Advanced, Context, NodeError
from kernelflow_ml.budget import OverBudget
from kernelflow_ml.errors import FitError
from kernelflow_ml.resources import Resources

MemoryMb = Annotated[
    int,
    Advanced(),
    Field(
        ge=32,
        title="Memory (MB)",
        description="The working memory that the node may use on top of its data.",
    ),
]


def resources_of(context: Context, memory_mb: int) -> Resources:
    return Resources(context.threads, memory_mb * 2**20, context.progress)


@contextmanager
def as_node_errors() -> Iterator[None]:
    """Pass on the mathematics' refusals as the node's own."""
    try:
        yield
    except FitError as error:
        setting = "memory_mb" if isinstance(error, OverBudget) else None
        raise NodeError(str(error), setting) from error
