"""Reading the rows of a whole CSV file by its layout."""

import io
from collections.abc import Iterator
from itertools import dropwhile, islice
from pathlib import Path

from kernelflow.extend import Context, FileError
from kernelflow_nodes.files.csv_dialect import Row, open_bytes
from kernelflow_nodes.files.csv_layout import Layout
from kernelflow_nodes.files.table_building import rows_per_chunk


def data_rows(path: Path, layout: Layout, context: Context) -> Iterator[Row]:
    size = max(path.stat().st_size, 1)
    with (
        open_bytes(path) as (content, file),
        io.TextIOWrapper(content, layout.encoding, newline="") as text,
    ):
        rows = dropwhile(lambda row: not layout.shape.holds_data(row), layout.dialect.rows(text))
        try:
            for first in rows:
                context.progress(file.tell() / size)
                yield first
                yield from islice(rows, rows_per_chunk(layout))
        except UnicodeError as error:
            raise FileError(
                f"{path.name} is not {layout.encoding.removesuffix('-sig')} text throughout. "
                "Set 'encoding' to the one it was saved in, such as windows-1252.",
                "encoding",
            ) from error
