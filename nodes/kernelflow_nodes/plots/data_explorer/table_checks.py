"""What would trouble a learner in how the columns and rows stand to each other."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pandas as pd

from kernelflow.extend import ColumnType, Context, Table, counted, listing
from kernelflow.extend.provisional import SCALAR_TYPES, likely_ids, some_rows
from kernelflow_nodes.cells_by_type import Cells, as_texts
from kernelflow_nodes.plots import points
from kernelflow_nodes.plots.data_explorer.column_checks import (
    CONSTANT,
    EMPTY,
    ID,
    MISSING,
    PLACEHOLDER,
    Finding,
    check_column,
)
from kernelflow_nodes.plots.data_explorer.giveaways import giveaways, holds_classes

# A column that varies this many times more than the typical one leaves the others no say.
_DOMINANT = 50
# A class is rare if the commonest has this many times its rows, or if some folds would lack it.
_RARE, _FOLDS = 10, 10
# With fewer rows for each value, two columns may match one to one by chance.
_ROWS_FOR_EACH_VALUE = 10


def findings_of(
    context: Context, table: Table, statistics: Table, target: str | None
) -> list[Finding]:
    """A leak comes first, and missing cells, the most ordinary trouble, last."""
    figures = statistics.to_pandas().set_index("Column")
    names, found = table.schema.in_use(), list[Finding]()
    ids = set(likely_ids(table, names, categories=True))
    for place, name in enumerate(names):
        context.part(0, 3).progress(place / len(names))
        distinct = int(figures["Distinct"][name])
        found += check_column(table, name, distinct, name == target, name in ids)

    def without(*kinds: str) -> list[str]:
        flagged = {one.column for one in found if one.kind in kinds}
        return [name for name in table.schema.in_use(*SCALAR_TYPES) if name not in flagged]

    varying = without(EMPTY, CONSTANT)
    found += _copied_columns(context.part(1, 3), table, without(EMPTY, CONSTANT, ID))
    found += _large_scales(figures["SD"][[n for n in without(ID, PLACEHOLDER) if n != target]])
    found += _repeated_rows(table, without(ID) + table.schema.in_use(ColumnType.VECTOR))
    classes = target or points.main_classes(table)
    if classes and holds_classes(table, classes):
        found += _rare_classes(table.column(classes), is_target=bool(target))
    if target:
        found[:0] = giveaways(context.part(2, 3), table, varying, target)
    return sorted(found, key=lambda one: one.kind == MISSING)


def _copied_columns(context: Context, table: Table, names: list[str]) -> Iterator[Finding]:
    """Also a copy in other words or units, such as a code beside its label."""
    firsts: dict[bytes, str] = {}
    for place, name in enumerate(names):
        context.progress(place / len(names))
        codes, values = table.column(name).factorize()
        digest = hashlib.sha256(codes.tobytes())
        # A few marked rows may be the same in two columns by chance, too.
        usual = np.bincount(codes + 1).max()
        if min(len(table) / len(values), len(table) - usual) < _ROWS_FOR_EACH_VALUE:
            exact = values.astype("float64") if values.dtype.kind in "iuf" else values
            digest.update(pd.util.hash_pandas_object(pd.Index(exact)).to_numpy().tobytes())
        if (first := firsts.setdefault(digest.digest(), name)) != name:
            advice = f"'{name}' matches '{first}' one to one. Mark one as ignored in Column Roles."
            yield Finding(name, "Duplicate column", advice)


def _large_scales(deviations: "pd.Series[float]") -> Iterator[Finding]:
    varying = deviations[(deviations > 0) & np.isfinite(deviations)]
    typical = float(varying.quantile(0.5, interpolation="lower"))
    for name, deviation in varying[varying / _DOMINANT > max(typical, 0.04)].items():
        yield Finding(
            str(name),
            "Large scale",
            f"'{name}' varies {deviation / typical:,.0f} times as much as the typical column, and "
            "would drown it out in a kernel or a distance. Put a Normalizer before such a learner.",
        )


def _repeated_rows(table: Table, names: list[str]) -> Iterator[Finding]:
    if names and (repeated := table.columns(names).duplicated().to_numpy()).any():
        others = sorted(set(table.schema.names()) - set(names))
        # The filter would compare an id that is not marked, and find no copies.
        unmarked = any(table.schema[name].role is None for name in others)
        apart = f", apart from {listing(others)}" if others else ""
        yield Finding(
            None,
            "Duplicate rows",
            f"The same as an earlier row{apart}: {counted(int(repeated.sum()), 'row')} "
            f"({some_rows(table.row_ids[repeated])}). Copies on both sides of a split flatter the "
            f"score. Unless they are alike by chance, {'mark the ids and ' * unmarked}remove them "
            "with a Duplicate Row Filter.",
        )


def _rare_classes(cells: Cells, is_target: bool) -> Iterator[Finding]:
    counts = cells.value_counts(ascending=True)
    rare = counts[
        (counts * _RARE < counts.max()) | ((counts < _FOLDS) & (counts * 2 < counts.max()))
    ]
    if len(rare):
        labels = as_texts(rare.index.to_series())
        advice = "Use stratified folds and class weights, and judge by F1 or AUC, not accuracy."
        yield Finding(
            str(cells.name),
            "Rare class",
            f"'{cells.name}' is {listing(labels)} in only {rare.sum():,} of {counts.sum():,} rows. "
            + (advice if is_target else f"If it is the target, {advice[0].lower()}{advice[1:]}"),
        )
