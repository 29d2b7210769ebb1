"""The memory setting that learners and the Predictor share."""

from typing import Annotated

from pydantic import Field

from kernelflow.extend import Advanced, Context
from kernelflow_ml.resources import Resources

DEFAULT_MEMORY_MB = 1024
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
