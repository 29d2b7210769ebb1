"""Writing a table that comes a part at a time, and may not fit in memory."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa

from kernelflow.errors import NodeError, listing
from kernelflow.files import replacing
from kernelflow.tables.delimited import write_delimited_parts
from kernelflow.tables.export import (
    check_suffix,
    defuse_formulas,
    export_table,
    formula_warning,
    vectors_as_text,
)
from kernelflow.tables.stacking import stack_tables
from kernelflow.tables.table import Table


def export_parts(parts: Iterable[Table], path: Path) -> list[str]:
    """As `export_table`. The file appears only once it is whole."""
    check_suffix(path)
    parts = _alike(parts)
    if path.suffix.lower() == ".xlsx":  # A sheet has few rows anyway.
        return export_table(stack_tables(list(parts)), path)
    if path.suffix.lower() == ".parquet":
        _write_parquet(parts, path)
        return []
    marked, warnings = 0, list[str]()

    def defused() -> Iterator[pd.DataFrame]:
        nonlocal marked, warnings
        for part in parts:
            part, warnings = vectors_as_text(part)
            frame, count = defuse_formulas(part)
            marked += count
            yield frame

    write_delimited_parts(defused(), path)
    return [*warnings, formula_warning(marked)] if marked else warnings


def _alike(parts: Iterable[Table]) -> Iterator[Table]:
    """All with the first one's order of columns."""
    names = None
    for part in parts:
        names = names or part.schema.names()
        if odd := {*names} ^ {*part.schema.names()}:
            raise NodeError(
                f"Only some of the rows have the column {listing(sorted(odd))}. Give every "
                "column a name, and all files the same columns."
            )
        yield part.select(names)


def _write_parquet(parts: Iterable[Table], path: Path) -> None:
    """A column of whole numbers may get decimals later, so the parts wait on disk till the end."""
    import pyarrow.parquet as pq

    with replacing(path) as draft, tempfile.TemporaryFile(dir=draft.parent) as waiting:
        schemas = []
        for part in parts:
            rows = pa.Table.from_pandas(part.to_pandas(), preserve_index=False)
            empty = {one.name for one in part.schema if one.empty}
            rows = pa.table(
                [pa.nulls(len(rows)) if n in empty else rows[n] for n in rows.column_names],
                rows.column_names,
            )
            schemas.append(rows.schema)
            with pa.ipc.new_stream(waiting, rows.schema) as stream:
                stream.write_table(rows)
        waiting.seek(0)
        try:
            schema = pa.unify_schemas(schemas, promote_options="permissive")
            with draft.open("wb") as file, pq.ParquetWriter(file, schema) as writer:
                for _ in schemas:
                    writer.write_table(pa.ipc.open_stream(waiting).read_all().cast(schema))
        except (pa.ArrowInvalid, pa.ArrowTypeError) as error:
            raise NodeError(
                f"A column changes its type among the rows ({error}). Write a CSV file instead."
            ) from error
