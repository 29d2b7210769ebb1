"""Rows that are prepared otherwise than a model's training rows give nonsense, and no error."""

import re
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from kernelflow.extend import Column, ColumnType, Context, NodeError, Port, Schema, Table, listing
from kernelflow.extend.provisional import (
    PREDICTIVE_MODEL,
    SCRIPT_STAMP,
    PredictiveSpec,
    is_scripted,
    title_of,
)
from kernelflow_nodes.prepare.normalization import Normalization

MODEL_TO_APPLY = Port(
    PREDICTIVE_MODEL, "From a learner, a Pipeline, a Tuner or a Test & Score.", wants_pipeline=True
)


def require_features(model: PredictiveSpec, table: Schema) -> None:
    lacking = [column for column in model.columns if column.name not in table]
    absent, was_prepared = [one.name for one in lacking], any(one.prepared_by for one in lacking)
    if table.complete and (len(absent) > 1 or was_prepared):
        cure = table.sparse_hint(absent[0]) or (
            "Some are made by a script: send these rows through it too."
            if any(map(is_scripted, lacking))
            else "Some are made by steps before its learner: take the model through a Pipeline."
            if was_prepared
            else _other_spelling(absent, table)
            or "Connect a table with the columns that the model was trained on."
        )
        raise NodeError(f"The table lacks the model's features {listing(absent)}. {cure}")
    for column in model.columns:
        table.require(column.name)
        if column.name not in table:
            continue
        given = table[column.name]
        # A column without any value has no type of its own.
        if given.type is not column.type and not (model.takes_missing and given.empty):
            raise NodeError(
                f"Column '{column.name}' is of type {given.type}, but {column.type} is needed, as "
                "in the training rows. Give it that type where it is read: by a reader's "
                "'column_types', or in pandas by 'dtype' or 'parse_dates'."
            )


def _other_spelling(absent: list[str], table: Schema) -> str | None:
    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name.casefold())

    wanted = set(map(letters, absent))
    alike = [name for name in table.names() if letters(name) in wanted]
    return f"It has {listing(alike)}, spelt otherwise. Rename those." if alike else None


def warn_of_marks(context: Context, model: PredictiveSpec, table: Table) -> None:
    """Of a value such as -999, which the training file's reader took for a missing cell."""
    marks = [str(mark) for mark in model.reader_settings.get("missing") or ()]
    numbers = [float(mark) for mark in marks if re.fullmatch(r"\s*-?\d+(\.\d*)?\s*", mark)]
    raw = (
        one.name for one in model.columns if one.type is ColumnType.NUMBER and not one.prepared_by
    )
    if numbers and (marked := [n for n in raw if np.isin(table.numbers([n]), numbers).any()]):
        context.warn(
            f"In the training file, {listing(marks)} stood for a missing cell, but here that is a "
            f"number in {listing(marked)}. Read these rows with the same 'missing'."
        )


def compare_preparation(context: Context, model: PredictiveSpec, table: Schema) -> None:
    columns = defaultdict(list)
    for trained in model.columns:
        for fault in _faults(model, trained, table[trained.name]):
            columns[fault].append(trained.name)
    for (before, after), names in columns.items():
        context.warn(f"{before} {listing(names)}{after}")


def _faults(model: PredictiveSpec, trained: Column, given: Column) -> Iterator[tuple[str, str]]:
    """Each is a message, split where the names of the columns go."""
    wanted, found = trained.prepared_by, given.prepared_by
    wanted_kinds, found_kinds = list(map(title_of, wanted)), list(map(title_of, found))
    if model.prepares and len(found) > len(wanted):
        yield (
            "The model is a pipeline and prepares its rows itself, but these have prepared values "
            "of",
            " already. Connect the raw rows.",
        )
        return
    # A model from another program, or from release 1, knows only whether a column was normalized.
    if trained.normalized and not given.normalized:
        yield (
            "The model was trained on normalized values of",
            ", but these rows have not been through a normalizer here. Take the model through a "
            "Pipeline, or put an Apply node before this one.",
        )
    elif given.normalized and not trained.normalized:
        yield (
            "These rows have normalized values of",
            ", but the model was trained on raw ones. Prepare both tables in the same way.",
        )
    for stamp, kind in zip(wanted, wanted_kinds, strict=True):
        if kind == SCRIPT_STAMP and stamp not in found:
            yield (
                "A script made the training rows' values of",
                ", but not these. Send them through the same script, unless that was done before.",
            )
        elif kind not in found_kinds:
            if kind != Normalization.title or given.normalized:
                yield (
                    f"The training rows went through a {kind}, which these rows have skipped for",
                    ". Take the model through a Pipeline, or repeat that step before this node.",
                )
        elif stamp not in found:
            yield (
                f"These rows went through another fit of the {kind} than the training rows, or "
                "one with other settings, for",
                ". Take the model through a Pipeline, or apply the step that was fitted with it.",
            )
        elif found_kinds.count(kind) > wanted_kinds.count(kind):
            yield (
                f"These rows went through a {kind} more often than the training rows, for",
                ". Remove one, or take the model through a Pipeline and connect the raw rows.",
            )
