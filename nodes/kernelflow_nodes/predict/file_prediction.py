"""A reader, a Predictor and a writer at work on one part of a file after another."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from kernelflow.errors import NodeError, counted
from kernelflow.files import file_identity
from kernelflow.loaded_model import predictive_model
from kernelflow.modelling.pipeline import Pipeline
from kernelflow.modelling.predictive import PredictiveModel
from kernelflow.node.base import Context, Outputs
from kernelflow.planning.configuring import input_digests, input_files
from kernelflow.registry import node_class
from kernelflow.running.rounds import gist_of
from kernelflow.running.threads import usable_cores
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import ReadsFile
from kernelflow.settings.messages import explain
from kernelflow.tables.export import check_suffix
from kernelflow.tables.export_parts import export_parts
from kernelflow.tables.table import ColumnType, Schema, Table
from kernelflow_nodes.columns.string_to_date import StringToDate
from kernelflow_nodes.files.csv_reader import CsvReader
from kernelflow_nodes.files.table_reader import TableReader
from kernelflow_nodes.predict.predictor import Predictor

# The first also takes any file whose suffix no reader claims.
_READERS = (
    "csv_reader",
    "parquet_reader",
    "excel_reader",
    "json_reader",
    "arff_reader",
    "libsvm_reader",
)
_CARRIED = frozenset(("missing", "date_format", "date_order", "trim", "vector"))
_TEXT_SUFFIXES = (".csv", ".tsv", ".gz")


@dataclass
class FilePrediction:
    model: PredictiveModel
    reader: TableReader
    predictor: Predictor
    output: Path
    # How many have been predicted.
    rows: int = 0
    _context: Context = field(default_factory=lambda: Context(usable_cores()))

    @classmethod
    def of(
        cls,
        model_file: Path,
        data: Path,
        settings: Mapping[str, Any],
        predictor: Predictor,
        output: Path,
    ) -> Self:
        """Raises `NodeError` for whatever is wrong that the first rows show."""
        check_suffix(output)
        model = predictive_model(model_file)
        reader = _reader_for(data, model.spec.reader_settings, settings)
        input_digests(reader)
        if file_identity(output) in map(file_identity, input_files(reader)):
            raise NodeError(f"{output} holds the rows to predict. Choose another file to write.")
        reader = _with_types_of(model, reader, as_typed=output.suffix.lower() in _TEXT_SUFFIXES)
        predictor.configure(model.spec, _with_dates(model, _schema_of(reader)))
        return cls(model, reader, predictor, output)

    def run(self, progress: Callable[[float], None]) -> None:
        self._context.on_progress = progress
        self._context.warnings += export_parts(self._predicted(), self.output)

    def _predicted(self) -> Iterator[Table]:
        context = Context(self._context.threads, warnings=self._context.warnings)
        for part in filter(len, self.reader.parts(self._context)):
            if dates := _dates_as_text(self.model, part.schema):
                part = _table(StringToDate(columns=tuple(dates)).execute(context, part))
            self.predictor.configure(self.model.spec, part.schema)
            table = _table(self.predictor.execute(context, self.model, part))
            self.rows += len(table)
            yield table
        if not self.rows:
            raise NodeError(f"{self.reader.path.name} has no rows to predict.")

    def warnings(self) -> Iterator[str]:
        """One of each kind, since every part may give its own."""
        alike: dict[str, dict[str, None]] = {}
        for warning in self._context.warnings:
            alike.setdefault(gist_of(warning), {})[warning] = None
        for first, *others in alike.values():
            more = f" Later rows got {counted(len(others), 'more such warning')}."
            yield first + more * bool(others)


def _table(outputs: Outputs) -> Table:
    table = outputs["table"]
    assert isinstance(table, Table)
    return table


def _reader_for(path: Path, trained: Mapping[str, Any], settings: Mapping[str, Any]) -> TableReader:
    """With the settings that the training file was read with, unless `settings` has others."""

    def claims(name: str) -> bool:
        hint = describe_settings(node_class(name))["path"].hint(ReadsFile)
        return bool(hint and path.name.lower().endswith(hint.suffixes))

    kind = node_class(next(filter(claims, _READERS), _READERS[0]))
    overruled = {"date_format", "date_order"} if {"date_format", "date_order"} & {*settings} else ()
    usable = (_CARRIED & describe_settings(kind).keys()).difference(overruled)
    kept = {name: value for name, value in trained.items() if name in usable}
    try:
        reader = kind.model_validate({**kept, **settings, "path": path.absolute()})
    except ValidationError as error:
        faults = " ".join(message for message, _ in explain(kind, error))
        raise NodeError(f"--set, for the {kind.info.title}: {faults}") from error
    assert isinstance(reader, TableReader)
    return reader


def _schema_of(reader: TableReader) -> Schema:
    schema = reader.configure()["table"]
    assert isinstance(schema, Schema)
    return schema


def _with_types_of(model: PredictiveModel, reader: TableReader, as_typed: bool) -> TableReader:
    """The model knows which columns are dates, and which are text though they look like numbers.

    With `as_typed`, the columns that it does not read stay as they are written.
    """
    chosen, found = getattr(reader, "column_types", None), _schema_of(reader)
    if chosen is None:
        return reader
    spec = model.spec.for_table(found)
    wanted = {
        one.name: one.type.value
        for one in spec.columns
        if one.name in found
        and (one.type is not ColumnType.NUMBER or found[one.name].type is not one.type)
    }
    # Where the first rows have no value, they tell nothing. Nor whether the column is there.
    unknown = (one for one in spec.columns if one.name not in found and not found.complete)
    wanted |= {one.name: one.type.value for one in unknown}
    if as_typed and isinstance(reader, CsvReader):
        tested = model.preparation.tested() if isinstance(model, Pipeline) else ()
        read = {*spec.features, *spec.target_from, *tested, reader.file_column}
        wanted |= {name: "text" for name in found.names() if name not in read}
    return reader.model_copy(update={"column_types": wanted | chosen})


def _dates_as_text(model: PredictiveModel, table: Schema) -> list[str]:
    """JSON has no dates."""
    dates = (one.name for one in model.spec.columns if one.type is ColumnType.DATE)
    return [name for name in dates if name in table and table[name].type is ColumnType.TEXT]


def _with_dates(model: PredictiveModel, table: Schema) -> Schema:
    names = _dates_as_text(model, table)
    return table.with_columns(replace(table[name], type=ColumnType.DATE) for name in names)
