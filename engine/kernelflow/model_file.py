"""Model files: a zip of versioned JSON and `.npy` arrays. Opening one runs no code from it."""

import json
import math
import zipfile
import zlib
from pathlib import Path
from typing import IO, Any

import numpy as np

from kernelflow.errors import FileError, NodeError
from kernelflow.files import replacing
from kernelflow.node.ports import Model
from kernelflow.registry import MODEL_GROUP, installed

MODEL_FORMAT = 1
MAX_PACKING = 100
MODEL_SUFFIX = ".kfmodel"
_MANIFEST = "model.json"
# What zipfile, json, NumPy and a model's own checks raise when the content is not what it claims.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, OSError),
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError),
)


def write_model(model: Model, path: Path) -> None:
    with replacing(path) as draft, draft.open("wb") as file:
        dump_model(model, file)


def read_model(path: Path) -> Model:
    with path.open("rb") as file:
        return load_model(file, path.name)


def dump_model(model: Model, file: IO[bytes]) -> None:
    """The same model gives the same bytes."""
    arrays: dict[str, Any] = {}
    manifest = {"format": MODEL_FORMAT, **_manifest(model, "", arrays)}
    with zipfile.ZipFile(file, "w") as archive:
        text = json.dumps(manifest, indent=2, ensure_ascii=False, allow_nan=False)
        archive.writestr(_entry(_MANIFEST), text)
        for name, array in arrays.items():
            with archive.open(_entry(f"{name}.npy"), "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)


def _entry(name: str) -> zipfile.ZipInfo:
    """An entry that tells neither when nor on which system it was written."""
    entry = zipfile.ZipInfo(name)
    entry.create_system = 3  # Unix, as zipfile says everywhere but on Windows.
    return entry


def _manifest(model: Model, folder: str, arrays: dict[str, Any]) -> dict[str, Any]:
    """A model inside another is one of its `parts`, and has its arrays in a folder of that name."""
    state: dict[str, Any] = {}
    parts: dict[str, Any] = {}
    for name, value in model.to_state().items():
        if isinstance(value, np.ndarray):
            arrays[folder + name] = value
        elif isinstance(value, Model):
            parts[name] = _manifest(value, f"{folder}{name}/", arrays)
        elif isinstance(value, tuple) and value and isinstance(value[0], Model):
            parts[name] = [
                _manifest(m, f"{folder}{name}/{n}/", arrays) for n, m in enumerate(value)
            ]
        else:
            state[name] = value
    return {"kind": _kind_of(model), "state": state, **({"parts": parts} if parts else {})}


def load_model(file: IO[bytes], file_name: str) -> Model:
    """Raises `FileError` for a file that is damaged, foreign or from the future."""
    try:
        with zipfile.ZipFile(file) as archive:
            _require_sound(archive)
            manifest = json.loads(archive.read(_MANIFEST))
            _require_known_format(manifest["format"], file_name)
            return _model(archive, manifest, "", file_name)
    except _DAMAGE as error:
        raise FileError(
            f"{file_name} is damaged, or is not a Kernelflow model file ({error}). "
            "Write it again with a Model Writer.",
            "path",
        ) from error


def _model(archive: zipfile.ZipFile, manifest: Any, folder: str, file_name: str) -> Model:
    model_class, state = _model_class(manifest["kind"], file_name), dict(manifest["state"])
    for entry in archive.namelist():
        name = entry.removeprefix(folder)
        if entry.startswith(folder) and name.endswith(".npy") and "/" not in name:
            state[name.removesuffix(".npy")] = _read_array(archive, entry)
    for name, part in manifest.get("parts", {}).items():
        inside = f"{folder}{name}/"
        state[name] = (
            tuple(_model(archive, one, f"{inside}{n}/", file_name) for n, one in enumerate(part))
            if isinstance(part, list)
            else _model(archive, part, inside, file_name)
        )
    return model_class.from_state(state)


def _require_sound(archive: zipfile.ZipFile) -> None:
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)
    # We write no compression, but a file that someone has zipped again is still a model.
    if unpacked > max(2**27, MAX_PACKING * sum(entry.compress_size for entry in entries)):
        raise ValueError(f"it would unpack to {unpacked // 10**6:,} MB")
    if damaged := archive.testzip():
        raise ValueError(f"the checksum of {damaged} is wrong")


def _read_array(archive: zipfile.ZipFile, name: str) -> Any:
    with archive.open(name) as entry:
        np.lib.format.read_magic(entry)
        shape, _, dtype = np.lib.format.read_array_header_1_0(entry)
        if math.prod(shape) * dtype.itemsize > archive.getinfo(name).file_size:
            raise ValueError(f"{name} claims more numbers than it holds")
        entry.seek(0)
        return np.lib.format.read_array(entry, allow_pickle=False)


def _kind_of(model: Model) -> str:
    reference = f"{type(model).__module__}:{type(model).__qualname__}"
    for point in installed().select(group=MODEL_GROUP, value=reference):
        return point.name
    raise NodeError(f"{reference} cannot be saved: it is not an entry point in '{MODEL_GROUP}'.")


def _require_known_format(number: int, file_name: str) -> None:
    if number > MODEL_FORMAT:
        raise FileError(
            f"{file_name} is in model format {number}, but this Kernelflow reads "
            f"format {MODEL_FORMAT}. Upgrade Kernelflow to open it.",
            "path",
        )
    if number != MODEL_FORMAT:
        raise ValueError(f"there is no format {number}")


def _model_class(kind: str, file_name: str) -> type[Model]:
    for point in installed().select(group=MODEL_GROUP, name=kind):
        found: type[Model] = point.load()
        return found
    raise FileError(
        f"{file_name} holds a model of kind '{kind}', which is not installed. "
        "Upgrade Kernelflow, or install the package that made it.",
        "path",
    )
