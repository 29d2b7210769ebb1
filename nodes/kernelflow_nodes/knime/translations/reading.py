"""What all readers share: finding the file or its stored table, and shaping the columns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kernelflow.extend import ColumnType, Schema
from kernelflow_nodes.knime import recovery
from kernelflow_nodes.knime.config import Config
from kernelflow_nodes.knime.data_files import Location
from kernelflow_nodes.knime.errors import UnsupportedError
from kernelflow_nodes.knime.job import NodeImport, Output, Ports, integers_among
from kernelflow_nodes.knime.stored_tables import KnimeColumn, cell_name, columns_of

_TYPES = {ColumnType.NUMBER: "number", ColumnType.TEXT: "text"}


class FileColumn(NamedTuple):
    """A column of the file, and what KNIME's reader makes of it."""

    name_in_file: str
    column: KnimeColumn
    is_kept: bool = True
    position: int = 0


@dataclass
class Reading:
    type: str
    settings: dict[str, Any]
    # In the file's order. Empty where KNIME has not stored them.
    columns: list[FileColumn] = field(default_factory=list)
    rows_to_skip: int = 0
    most_rows: int | None = None


def read(
    job: NodeImport, location: Location, interpret: Callable[[NodeImport, str], Reading]
) -> Ports:
    """`interpret` gets the file's path in the imported workflow, where it may be absent."""
    for _, part in job.settings.walk():
        if part.get("filter_mode") == "FILES_IN_FOLDERS" or part.get("filterMode") == "FOLDER":
            return _recovered(job, location, UnsupportedError("It reads all files of a folder."))
    if found := job.files.fetch(location):
        try:
            output = _shaped(job, interpret(job, found[0]), found[0])
        except UnsupportedError as error:
            return _recovered(job, location, error)
        job.note(f"Copied {found[0]} from {found[1]}.")
        return {1: output}
    try:
        return _recovered(job, location, UnsupportedError(f"{location.name} was not found."))
    except UnsupportedError as error:
        path = job.files.path_for("data", location.name, location)
        job.note(f"{error} The node will fail until you put the file at {path}.")
    return {1: _shaped(job, interpret(job, path), path)}


def _recovered(job: NodeImport, location: Location, why: UnsupportedError) -> Ports:
    try:
        table = job.tables.table(job.node.port_folder(1))
    except UnsupportedError as error:
        raise UnsupportedError(f"{why} {error}") from error
    if table is None:
        raise why
    job.parts.clear()
    reader = recovery.reader_of(job, table, location.name)
    job.note(f"{why} The table that KNIME stored was recovered into {reader.settings['path']}.")
    return reader.ports("table")


def _shaped(job: NodeImport, reading: Reading, path: str) -> Output:
    settings = {"path": path, **{k: v for k, v in reading.settings.items() if v is not None}}
    if settings.get("row_numbers"):
        job.know(id_family=path)
    if stored := job.stored(job.node.port_folder(1)):
        recovery.know_ids(job, stored.ids)
    if reading.rows_to_skip:
        job.know(id_family=job.id)
    found = job.try_out(reading.type, settings, {}).get("table")
    names = _our_names(reading.columns, found if isinstance(found, Schema) else None, settings)
    types = {
        name: _TYPES[kind]
        for name, one in names.items()
        if (kind := one.column.type) in _TYPES and one.is_kept
        if kind is not (found[name].type if isinstance(found, Schema) and name in found else None)
        if found or kind is ColumnType.TEXT
    }
    if types:
        settings["column_types"] = types
    if names:
        job.know(integers=integers_among([one.column for one in names.values()]))
    table = job.add(reading.type, settings)["table"]
    return _some_rows(job, _some_columns(job, table, names), reading)


def _our_names(
    columns: list[FileColumn], found: Schema | None, settings: dict[str, Any]
) -> dict[str, FileColumn]:
    """KNIME's columns by the names that our reader gives them."""
    if found and found.complete and columns:
        names = found.names()
        by_name = {one.name_in_file: one for one in columns}
        if by_name.keys() == set(names):
            return {name: by_name[name] for name in names}
        if len(names) == len(columns):
            return dict(zip(names, columns, strict=True))
        raise UnsupportedError(
            f"The file has {len(names):,} columns, but had {len(columns):,} in KNIME."
        )
    if settings.get("header") is False:
        first = int(bool(settings.get("row_numbers")))
        return {f"Column{place}": one for place, one in enumerate(columns, first)}
    return {one.name_in_file: one for one in columns}


def _some_columns(job: NodeImport, table: Output, columns: dict[str, FileColumn]) -> Output:
    kept = {name: one for name, one in columns.items() if one.is_kept}
    if dropped := [name for name in columns if name not in kept]:
        table = job.add("column_filter", {"exclude": dropped}, table=table)["table"]
    if renamed := {name: one.column.name for name, one in kept.items() if name != one.column.name}:
        table = job.add("column_renamer", {"names": renamed}, table=table)["table"]
    positions = [one.position for one in kept.values()]
    if positions != sorted(positions):
        job.note("The columns keep the file's order, which KNIME changed. No number depends on it.")
    return table


def _some_rows(job: NodeImport, table: Output, reading: Reading) -> Output:
    tests = [f"row_number() > {reading.rows_to_skip}"] * bool(reading.rows_to_skip)
    if reading.most_rows is not None:
        tests.append(f"row_number() <= {reading.rows_to_skip + reading.most_rows}")
    if not tests:
        return table
    return job.add("row_filter", {"condition": " and ".join(tests)}, table=table)["table"]


def transformed_columns(settings: Config) -> list[FileColumn]:
    """From the tab Transformation, which readers have had since KNIME 4.3."""
    spec = settings.part("table_spec_config_Internals")
    columns = [
        FileColumn(
            one.text("external_spec/name"),
            KnimeColumn(one.text("name"), cell_name(one.text("production_path/_converter", ""))),
            one.flag("keep"),
            one.integer("position"),
        )
        for one in spec.items("table_transformation/columns")
    ]
    if not columns and "original_names" in spec:
        # KNIME 4.3 keeps a list for each property, with the columns as they come out.
        original, keeps = spec.texts("original_names"), spec.items("keep")
        outcome = columns_of(spec.part("datatable_spec"))
        if not all(keeps) or [one.name for one in outcome] != original:
            raise UnsupportedError("It changes columns, in a layout that only KNIME 4.3 had.")
        columns = [FileColumn(one.name, one) for one in outcome]
    return _in_file_order(columns, spec.parts("individual_specs"))


def _in_file_order(columns: list[FileColumn], files: list[Config]) -> list[FileColumn]:
    listed = files[0].items() if files else []
    order = {one.get("name"): place for place, one in enumerate(listed) if isinstance(one, Config)}
    return sorted(columns, key=lambda one: order.get(one.name_in_file, len(order)))


def switched(settings: Config, switch: str, number: str) -> int | None:
    """A number that counts only while its switch is on."""
    return settings.integer(number) if settings.flag(switch, False) else None
