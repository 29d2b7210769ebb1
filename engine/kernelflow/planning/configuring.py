"""Checking one node against its inputs and its files."""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

from kernelflow.errors import FileError, NodeError, Problem, cause_and_cure, suggest
from kernelflow.file_patterns import ReadsFiles, is_pattern, matching_files, required_files
from kernelflow.files import file_digest
from kernelflow.node.base import Node, Specs
from kernelflow.planning.flattening import FlatWorkflow
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import ColumnOf, ReadsFile
from kernelflow.tables.table import Schema


def configure(node: Node, specs: Specs, **others: object) -> Specs:
    """The node's output specs, given all of its input specs. Raises `NodeError`."""
    for name, port in node.inputs.items():
        if name in specs and not isinstance(specs[name], port.type.spec):
            raise NodeError(
                f"Input '{name}' takes a {port.type.title}, but is given something else. "
                "Connect another output to it."
            )
    for name, setting in describe_settings(type(node)).items():
        hint, chosen = setting.hint(ColumnOf), getattr(node, name)
        if hint and chosen is not None and isinstance(schema := specs[hint.port], Schema):
            for column in [chosen] if isinstance(chosen, str) else chosen:
                schema.require(column, *hint.allowed, setting=name)
    return node.configure(**specs, **others)


def input_patterns(node: Node) -> dict[str, Path]:
    """Those of the node's paths that stand for several files, by the name of their setting."""
    return {name: path for name, path in node.paths(ReadsFiles).items() if is_pattern(path)}


def input_files(node: Node) -> list[Path]:
    """Every file that the node reads, with its patterns spelt out."""
    patterns = input_patterns(node)
    plain = [path for name, path in node.paths(ReadsFile).items() if name not in patterns]
    return plain + [file for path in patterns.values() for file in matching_files(path).values()]


def input_digests(node: Node) -> dict[str, str]:
    """For each path that the node reads, a hash of what is there. Raises `FileError`."""
    digests, patterns = {}, input_patterns(node)
    for name, path in node.paths(ReadsFile).items():
        if name in patterns:
            each = {own: _digest(file, name) for own, file in required_files(path, name).items()}
            digests[name] = hashlib.sha256(json.dumps(each).encode()).hexdigest()
        else:
            digests[name] = _digest(path, name)
    return digests


def _digest(path: Path, setting: str) -> str:
    try:
        return file_digest(path)
    except FileNotFoundError as error:
        raise FileError(f"The file {path} does not exist. {_where_else(path)}", setting) from error
    except OSError as error:
        raise FileError(f"Cannot read {path}: {cause_and_cure(error)}", setting) from error


def _where_else(path: Path) -> str:
    siblings = sorted(other.name for other in path.parent.glob("*") if other.is_file())
    hint = suggest(path.name, siblings)
    if hint.startswith("Did you mean"):
        return hint
    return "Check the path; in a workflow file it is relative to that file."


def as_problem(flat: FlatWorkflow, node_id: str, error: Exception) -> Problem:
    """Whatever a node raised, placed in the file and fit for a user."""
    at: tuple[str, ...] = ()
    if isinstance(error, NodeError):
        message = str(error)
        at = ("settings", *error.setting.split(".")) if error.setting else ()
    elif isinstance(error, MemoryError):
        message = "There is not enough memory. Use fewer rows or columns."
    elif isinstance(error, OSError) and error.strerror:
        message = (f"{error.filename}: " if error.filename else "") + cause_and_cure(error)
    else:
        message = (
            f"Unexpected {type(error).__name__}: {error}. This is a fault in the node; "
            "`kernelflow run --debug` shows where."
        )
    fatal = isinstance(error, NodeError) and not isinstance(error, FileError)
    return replace(flat.problem(message, node_id, *at), fatal=fatal, cause=error)
