"""Writing a table to a file while the window stays responsive.

Writing CSV or Excel holds the GIL for long spells, which would freeze the window even from another
thread. So a large table goes, as Parquet, to a second process that runs this module.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd

from kernelflow.errors import NodeError
from kernelflow.export import check_suffix, export_table
from kernelflow.table import Table

_MOST_CELLS_WRITTEN_HERE = 10_000


def export(table: Table, path: Path) -> list[str]:
    """Write `table`, and return any warnings. Raises `NodeError`."""
    check_suffix(path)
    cells = len(table) * len(table.schema.columns)
    if cells <= _MOST_CELLS_WRITTEN_HERE or path.suffix.lower() == ".parquet":
        return _write(table, path)
    with tempfile.TemporaryDirectory() as folder:
        handover = Path(folder, "table.parquet")
        _write(table, handover)
        # With -P, no file in the current folder can stand in for a module.
        command = [sys.executable, "-P", "-m", __name__, str(handover), str(path)]
        ended = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if ended.returncode:
        reasons = ended.stderr.strip().splitlines() or ["The export was stopped."]
        raise NodeError(reasons[-1])
    return list(json.loads(ended.stdout))


def _write(table: Table, path: Path) -> list[str]:
    try:
        return export_table(table, path)
    except OSError as error:
        raise NodeError(f"Cannot write {path}: {error.strerror or error}.") from error


if __name__ == "__main__":
    try:
        print(json.dumps(_write(Table(pd.read_parquet(sys.argv[1])), Path(sys.argv[2]))))
    except NodeError as refusal:
        sys.exit(str(refusal))
