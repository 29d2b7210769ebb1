"""The workflows that ship with Kernelflow."""

import filecmp
import shutil
from pathlib import Path

from kernelflow.errors import Problem, WorkflowError, listing
from kernelflow.files import replacing


def examples_folder() -> Path:
    """`workflows/`: in a checkout at its top, and in a wheel inside this package."""
    package = Path(__file__).parents[1]
    installed = package / "workflows"
    return installed if installed.is_dir() else package.parents[1] / "workflows"


def example_paths() -> list[Path]:
    return sorted(examples_folder().rglob("*.yaml"))


def copy_examples(destination: Path) -> None:
    """Copy the examples and their data. Refuses, before it starts, to replace a changed file."""
    folder = examples_folder()
    names = [
        path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "output" not in path.relative_to(folder).parts
    ]
    present = [name for name in names if (destination / name).exists()]
    if changed := [n for n in present if not filecmp.cmp(folder / n, destination / n, False)]:
        message = f"Copying the examples would replace {listing(changed)}. Choose another folder."
        raise WorkflowError([Problem(message, destination)])
    for name in names:
        if name not in present:
            with replacing(destination / name) as draft:
                shutil.copyfile(folder / name, draft)
