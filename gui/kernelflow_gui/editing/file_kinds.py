"""Telling from its name what a file is."""

from pathlib import Path

from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import ReadsFile
from kernelflow.workflow_file import KNIME_SUFFIXES
from kernelflow_gui.editing.library import library


def is_workflow(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml", ".json")


def is_knime_workflow(path: Path) -> bool:
    return path.suffix.lower() in KNIME_SUFFIXES or (path / "workflow.knime").is_file()


def is_data(path: Path) -> bool:
    return not is_workflow(path) and path.is_file() and reader_for(path) is not None


def reader_for(file: Path) -> tuple[str, str] | None:
    """The type of node that reads such a file, and the name of its setting for the path."""
    for name, node in library().items():
        for setting in describe_settings(node).values():
            hint = setting.hint(ReadsFile)
            if hint and not node.inputs and file.name.lower().endswith(hint.suffixes):
                return name, setting.name
    return None
