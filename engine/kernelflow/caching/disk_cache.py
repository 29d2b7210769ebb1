"""Results kept in a folder, a zip file for each. Any number of runs may share the folder."""

import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kernelflow.caching.product import Product
from kernelflow.errors import NodeError, cause_and_cure
from kernelflow.files import replacing
from kernelflow.model_file import dump_model, load_model
from kernelflow.node.ports import Payload
from kernelflow.node.saved import saved_value
from kernelflow.tables.array_table import lightened
from kernelflow.tables.table import Column, Table

DEFAULT_DISK_BUDGET = 5 * 2**30
# Also matches the draft of a run that was killed. Nothing else in the folder is ours to delete.
_ENTRY = re.compile(r"(\.[0-9a-f]{8}\.)?[0-9a-f]{64}\.zip")


class DiskCache:
    def __init__(self, folder: Path, budget: int = DEFAULT_DISK_BUDGET) -> None:
        self.folder = folder
        # Why the last result that could not be kept was not. The run itself goes on.
        self.complaint: str | None = None
        self._budget = budget
        self._unswept = budget

    def load(self, key: str) -> Product | None:
        path = self._path(key)
        try:
            with zipfile.ZipFile(path) as archive:
                product = _read(archive)
        except Exception:
            return None  # Absent, damaged or from another version: it is computed again.
        with suppress(OSError):
            path.touch()
        return product

    def save(self, key: str, product: Product) -> None:
        try:
            with replacing(self._path(key)) as draft, zipfile.ZipFile(draft, "w") as archive:
                _write(archive, product)
            self._unswept += product.nbytes
            if self._unswept > self._budget / 20:
                self._sweep()
        except (OSError, NodeError, ValueError, TypeError) as error:
            reason = cause_and_cure(error)
            self.complaint = f"Some results could not be kept in {self.folder}: {reason}"

    def discard(self, key: str) -> None:
        with suppress(OSError):
            self._path(key).unlink()

    def clear(self) -> int:
        """Delete every entry, and return how many bytes that freed. Raises `OSError`."""
        entries = self._entries() if self.folder.exists() else []
        for _, _, path in entries:
            path.unlink(missing_ok=True)
        return sum(size for _, size, _ in entries)

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.zip"

    def _entries(self) -> list[tuple[float, int, Path]]:
        """Each with the time of its last use, and its size."""
        entries = []
        for path in self.folder.iterdir():
            with suppress(FileNotFoundError):  # Another run may be sweeping too.
                if _ENTRY.fullmatch(path.name):
                    entries.append((path.stat().st_mtime, path.stat().st_size, path))
        return entries

    def _sweep(self) -> None:
        """Delete the longest unused entries until the rest fit the budget."""
        self._unswept = 0
        total = 0
        for _, size, path in sorted(self._entries(), reverse=True):
            total += size
            if total > self._budget:
                path.unlink(missing_ok=True)


def _write(archive: zipfile.ZipFile, product: Product) -> None:
    def write_array(name: str, array: Any) -> None:
        if array is not None:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)

    schemas: dict[str, Any] = {}
    for number, (port, payload) in enumerate(product.outputs.items()):
        content = io.BytesIO()
        if isinstance(payload, Table):
            payload.to_pandas().to_parquet(content, index=True, use_dictionary=False)
            write_array(f"origins{number}", payload.origins)
            schemas[port] = [asdict(column) for column in payload.schema]
        else:
            dump_model(payload, content)
            schemas[port] = None
        archive.writestr(f"output{number}", content.getbuffer())
    write_array("rows_seen", product.rows_seen)
    if product.printed:
        archive.writestr("printed.txt", product.printed)
    notes = [schemas, dict(product.metrics), product.warnings, product.seconds]
    archive.writestr("product.json", json.dumps(notes))


def _read(archive: zipfile.ZipFile) -> Product:
    def array(name: str) -> Any:
        present = f"{name}.npy" in archive.namelist()
        return (
            np.load(io.BytesIO(archive.read(f"{name}.npy")), allow_pickle=False)
            if present
            else None
        )

    schemas, metrics, warnings, seconds = json.loads(archive.read("product.json"))
    outputs: dict[str, Payload] = {}
    for number, (port, columns) in enumerate(schemas.items()):
        content = io.BytesIO(archive.read(f"output{number}"))
        if columns is None:
            outputs[port] = load_model(content, port)
        else:
            like = saved_value({port: columns}, port, list[Column])
            table = Table(pd.read_parquet(content), like, array(f"origins{number}"))
            outputs[port] = lightened(table)
    printed = archive.read("printed.txt").decode() if "printed.txt" in archive.namelist() else ""
    return Product(outputs, metrics, tuple(warnings), seconds, array("rows_seen"), printed)
