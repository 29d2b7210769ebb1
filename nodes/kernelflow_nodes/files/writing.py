"""What the writers share."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kernelflow.extend import NodeError
from kernelflow.extend.provisional import cause_and_cure


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Word a refusal of the disk as a mistake in the setting `path`."""
    try:
        yield
    except OSError as error:
        raise NodeError(f"Cannot write {path}: {cause_and_cure(error)}", "path") from error
