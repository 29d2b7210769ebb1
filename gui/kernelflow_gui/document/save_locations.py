"""Where a workflow may be saved, and where to suggest."""

import os
from contextlib import suppress
from pathlib import Path

from kernelflow.decoding import decoded
from kernelflow.workflow.examples import examples_folder
from kernelflow.workflow.format import FORMAT
from kernelflow.yaml_text.reading import YamlError, read_yaml


def is_example(path: Path) -> bool:
    return path.resolve().is_relative_to(examples_folder().resolve())


def current_folder() -> Path:
    """If it has been deleted, the home folder takes its place."""
    try:
        return Path.cwd()
    except FileNotFoundError:
        os.chdir(Path.home())
        return Path.cwd()


def why_not_to_write(path: Path) -> str | None:
    if is_example(path):
        return "That folder holds the examples. Save somewhere else."
    if _is_from_later_version(path):
        cure = "Save under another name."
        return f"{path.name} is in the format of a later Kernelflow, and is left as it is. {cure}"
    if path.is_file() and not os.access(path, os.W_OK):
        return f"{path.name} is read-only. Save under another name."
    return None


def _is_from_later_version(path: Path) -> bool:
    with suppress(OSError, ValueError, YamlError):
        data = read_yaml(decoded(path.read_bytes()))
        return isinstance(data, dict) and float(str(data.get("format"))) > FORMAT
    return False
