"""A reader, a Predictor and a writer at work on one part of a file after another."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from kernelflow.errors import NodeError, counted
from kernelflow.files import file_identity
from kernelflow.loaded_model import predictive_model
from kernelflow.modelling.predictive import PredictiveModel
from kernelflow.node.base import Context
from kernelflow.planning.configuring import input_digests, input_files
from kernelflow.registry import node_class
from kernelflow.running.rounds import gist_of
from kernelflow.running.threads import usable_cores
from kernelflow.settings.description import describe_settings
from kernelflow.settings.hints import ReadsFile
from kernelflow.settings.messages import explain
from kernelflow.tables.export import check_suffix
from kernelflow.tables.export_parts import export_parts
from kernelflow.tables.table import Schema, Table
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
        model, reader = predictive_model(model_file), _reader_for(data, settings)
        input_digests(reader)
        if file_identity(output) in map(file_identity, input_files(reader)):
            raise NodeError(f"{output} holds the rows to predict. Choose another file to write.")
        reader = _with_types_of(model, reader)
        predictor.configure(model.spec, _schema_of(reader))
        return cls(model, reader, predictor, output)

    def run(self, progress: Callable[[float], None]) -> None:
        self._context.on_progress = progress
        self._context.warnings += export_parts(self._predicted(), self.output)

    def _predicted(self) -> Iterator[Table]:
        context = Context(self._context.threads, warnings=self._context.warnings)
        for part in filter(len, self.reader.parts(self._context)):
            self.predictor.configure(self.model.spec, part.schema)
            table = self.predictor.execute(context, self.model, part)["table"]
            assert isinstance(table, Table)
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


def _reader_for(path: Path, settings: Mapping[str, Any]) -> TableReader:
    def claims(name: str) -> bool:
        hint = describe_settings(node_class(name))["path"].hint(ReadsFile)
        return bool(hint and path.name.lower().endswith(hint.suffixes))

    kind = node_class(next(filter(claims, _READERS), _READERS[0]))
    try:
        reader = kind.model_validate({**settings, "path": path.absolute()})
    except ValidationError as error:
        faults = " ".join(message for message, _ in explain(kind, error))
        raise NodeError(f"--set, for the {kind.info.title}: {faults}") from error
    assert isinstance(reader, TableReader)
    return reader


def _schema_of(reader: TableReader) -> Schema:
    schema = reader.configure()["table"]
    assert isinstance(schema, Schema)
    return schema


def _with_types_of(model: PredictiveModel, reader: TableReader) -> TableReader:
    """The model knows which columns are dates, and which are text though they look like numbers."""
    chosen, found = getattr(reader, "column_types", None), _schema_of(reader)
    if chosen is None:
        return reader
    wanted = {
        one.name: one.type.value
        for one in model.spec.for_table(found).columns
        if one.name in found and found[one.name].type is not one.type
    }
    return reader.model_copy(update={"column_types": wanted | chosen})
