"""Opening a workbook and picking a sheet of it."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from kernelflow.extend import FileError, listing, suggest
from kernelflow.extend.provisional import file_digest
from kernelflow_nodes.files.reading.formats import refuse_other_kinds
from kernelflow_nodes.files.reading.sheet import Sheet, count_filled
from kernelflow_nodes.files.reading.sheet_survey import (
    ARCHIVE_ERRORS,
    check_workbook,
    column_letters,
    survey_sheet,
)


def read_sheet(path: Path, wanted: str | None) -> Sheet:
    """The sheet of this name or number, or else the first that holds a table."""
    return _read(path, wanted, file_digest(path))


@lru_cache(maxsize=2)
def _read(path: Path, wanted: str | None, _content: str) -> Sheet:
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError

    refuse_other_kinds(path, "Excel Reader")
    try:
        check_workbook(path)
        # Given a file rather than a path, it goes by the content, whatever the suffix.
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            if wanted is None:
                return _first_table(book, path)
            return _sheet(book, path, _named(wanted, book.sheet_names))
    except PasswordError as error:
        raise FileError(f"{path.name} has a password. Save a copy without one.", "path") from error
    except (CalamineError, *ARCHIVE_ERRORS) as error:
        raise FileError(
            f"{path.name} is damaged, has a password, or is not a workbook ({error}). For a text "
            "file, whatever its name, use the CSV Reader.",
            "path",
        ) from error


def _first_table(book: Any, path: Path) -> Sheet:
    """A cover sheet has a few lines of text, and a hidden one was not meant to be read."""
    from python_calamine import SheetVisibleEnum

    fallback = None
    for about in sorted(book.sheets_metadata, key=lambda s: s.visible != SheetVisibleEnum.Visible):
        sheet = _sheet(book, path, about.name)
        counts = list(islice(filter(None, map(count_filled, sheet.cells)), 20))
        if len(counts) == 20 or sum(count > 1 for count in counts) > 1:
            return sheet
        fallback = fallback or (sheet if counts else None)
    if fallback is None:
        raise FileError(
            f"Every sheet of {path.name} is empty: {listing(book.sheet_names)}.", "path"
        )
    return fallback


def _sheet(book: Any, path: Path, name: str) -> Sheet:
    errors, notes = survey_sheet(path, name)
    stored = book.get_sheet_by_name(name)
    spans = stored.merged_cell_ranges or ()
    if merged := [
        f"{column_letters(left + 1)}{top + 1}" for (top, left), end in spans if end[0] > top
    ]:
        notes.append(
            f"Cells that are merged over several rows ({listing(merged)}) give their value to the "
            "first row only. Unmerge them, and fill in the others."
        )
    cells = stored.to_python(skip_empty_area=False)
    for row, column in errors:
        if row < len(cells) and column < len(cells[row]):
            cells[row][column] = ""
    return Sheet(name, tuple(book.sheet_names), cells, tuple(notes))


def _named(wanted: str, names: Sequence[str]) -> str:
    """A name wins over a number: a sheet may be called 2024."""
    numbered = {str(number): name for number, name in enumerate(names, 1)}
    known = numbered | {name.strip().casefold(): name for name in names}
    if name := known.get(wanted.strip().casefold()):
        return name
    raise FileError(
        f"The workbook has no sheet '{wanted}'. {suggest(wanted, names)} Numbers run from 1 to "
        f"{len(names)}.",
        "sheet",
    )
