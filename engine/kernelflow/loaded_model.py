"""Predicting DataFrames with a saved model."""

import os
import warnings
from functools import cache
from pathlib import Path

import pandas as pd

from kernelflow.errors import NodeError, cause_and_cure
from kernelflow.model_file import read_model
from kernelflow.modelling.pipeline import Pipeline
from kernelflow.modelling.predictive import PredictiveModel
from kernelflow.node.base import Context, Node
from kernelflow.node.ports import Model, Summary
from kernelflow.registry import node_class
from kernelflow.running.threads import usable_cores
from kernelflow.tables.frames import index_names, name_of, require_frame, table_of
from kernelflow.tables.names import unique_name
from kernelflow.tables.table import Column, ColumnType, Schema, Table, all_missing


class LoadedModel:
    """A learner's model or a pipeline. Several threads may predict with it at once."""

    def __init__(self, model: PredictiveModel) -> None:
        self._model = model

    @property
    def features(self) -> list[str]:
        """The columns that it needs."""
        return list(self._model.spec.features)

    def describe(self) -> Summary:
        return self._model.describe()

    def predict(
        self, frame: pd.DataFrame, *, probabilities: bool = False, decision_values: bool = False
    ) -> pd.DataFrame:
        """The frame, with its index, and the columns that a Predictor appends.

        Raises `NodeError` for rows that do not fit. What a Predictor warns of is a Python warning.
        """
        require_frame(frame)
        context, predictor = Context(usable_cores()), _predictor(probabilities, decision_values)
        names = [*index_names(frame), *map(name_of, frame.columns.tolist())]
        table = table_of(frame, context.warn, self._columns_read(names))
        schema = predictor.configure(model=self._model.spec, table=table.schema)["table"]
        assert isinstance(schema, Schema)
        if len(table):
            found = predictor.execute(context, model=self._model, table=table)["table"]
            assert isinstance(found, Table)
            new = [found.column(name) for name in found.schema.names() if name not in table.schema]
        else:
            added = (one for one in schema if one.name not in table.schema)
            new = [all_missing(one.type, pd.Index([])).rename(one.name) for one in added]
        for warning in context.warnings:
            warnings.warn(warning, stacklevel=2)
        result = frame.copy(deep=False)
        for cells in new:
            result[unique_name(str(cells.name), names)] = cells.array
        return result

    def _columns_read(self, names: list[str]) -> set[str] | None:
        """The others may hold anything. If a feature is absent, all count, for the message."""
        present = Schema(tuple(Column(name, ColumnType.NUMBER) for name in names))
        wanted = set(self._model.spec.for_table(present).features)
        if not wanted <= set(names):
            return None
        if isinstance(self._model, Pipeline):
            wanted |= {*self._model.preparation.tested(), *self._model.spec.target_from}
        return wanted

    def _repr_html_(self) -> str:
        return self._model._repr_html_()

    def __repr__(self) -> str:
        return f"<model: {self.describe().headline}>"


@cache
def _predictor(probabilities: bool, decision_values: bool) -> Node:
    settings = {"probabilities": probabilities, "decision_values": decision_values}
    return node_class("predictor").model_validate(settings)


def predictive_model(source: str | os.PathLike[str] | Model) -> PredictiveModel:
    """Raises `NodeError`."""
    try:
        model = source if isinstance(source, Model) else read_model(Path(source).expanduser())
    except OSError as error:
        raise NodeError(f"Cannot read {source}: {cause_and_cure(error)}") from error
    if not isinstance(model, PredictiveModel):
        raise NodeError(
            f"This model is a {model.title}, which only prepares rows. Save the model of a "
            "Pipeline: it holds the steps and the learner."
        )
    return model


def load_model(source: str | os.PathLike[str] | Model) -> LoadedModel:
    """Open a model file, or take a model from a node's `outputs`. Raises `NodeError`."""
    return LoadedModel(predictive_model(source))
