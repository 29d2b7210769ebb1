"""Writing a table in one transaction, so that a failure leaves the old one whole."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
import sqlalchemy as sa

from kernelflow.extend import NodeError, listing
from kernelflow_nodes.databases.session import Session

BATCH_ROWS = 2000
# PostgreSQL would cut a longer name short, and say nothing.
_LONGEST_NAME_BYTES = 63


def write(
    session: Session, frame: pd.DataFrame, schema: str | None, name: str, if_exists: str
) -> None:
    connection = session.connection
    if session.is_sqlite:
        connection.exec_driver_sql("BEGIN EXCLUSIVE")  # So that the commit waits for nobody.
    elif connection.dialect.name == "postgresql":
        _require_short([name, schema or "", *frame.columns])
    columns = (
        sa.Column(title, _type_of(cells, session.is_sqlite), key=f"c{place}", quote=True)
        for place, (title, cells) in enumerate(zip(frame.columns, _columns(frame), strict=True))
    )
    target = sa.Table(name, sa.MetaData(), *columns, schema=schema, quote=True, quote_schema=True)
    inspector = sa.inspect(connection)
    exists = inspector.has_table(target.name, target.schema)
    if exists and if_exists == "append":
        known = inspector.get_columns(target.name, target.schema)
        frame = _fitted(frame, {one["name"]: one["type"] for one in known}, session.is_sqlite)
    else:
        if exists:
            _require_replaceable(name, if_exists, connection.dialect.name)
            target.drop(connection)
        target.create(connection)
    _insert(session, target, frame)
    session.commit()


def _columns(frame: pd.DataFrame) -> Iterator["pd.Series[Any]"]:
    return (cells for _, cells in frame.items())


def _require_short(names: list[str]) -> None:
    if long := [name for name in names if len(name.encode()) > _LONGEST_NAME_BYTES]:
        raise NodeError(
            f"PostgreSQL takes names of at most {_LONGEST_NAME_BYTES} bytes. "
            f"Shorten {listing(long)}."
        )


def _require_replaceable(name: str, if_exists: str, backend: str) -> None:
    if if_exists == "fail":
        raise NodeError(
            f"The table '{name}' exists. Choose another name, or set 'if_exists' to replace or "
            "append.",
            "if_exists",
        )
    if backend not in ("sqlite", "postgresql"):
        raise NodeError(
            "Only SQLite and PostgreSQL are known to bring a replaced table back if the write "
            f"fails. Drop '{name}' yourself, or choose another name.",
            "if_exists",
        )


def _has_zone(cells: "pd.Series[Any]") -> bool:
    return isinstance(cells.dtype, pd.DatetimeTZDtype)


def _type_of(cells: "pd.Series[Any]", is_sqlite: bool) -> sa.types.TypeEngine[Any]:
    types: dict[str, sa.types.TypeEngine[Any]] = {
        "b": sa.Boolean(),
        "i": sa.BigInteger(),
        "u": sa.BigInteger() if is_sqlite else sa.Numeric(20),
        "f": sa.Double(),
        "M": sa.DateTime(timezone=_has_zone(cells)),
    }
    return types.get(cells.dtype.kind, sa.Text())


def _fitted(frame: pd.DataFrame, known: dict[str, Any], is_sqlite: bool) -> pd.DataFrame:
    """The rows for a table that exists. Refuses what a server would round or cut silently."""
    fold = str.lower if is_sqlite else str
    if absent := [name for name in frame.columns if fold(name) not in set(map(fold, known))]:
        raise NodeError(
            f"The database's table has no column {listing(absent)}, but {listing(known)}. Rename "
            "or remove columns before this node, or replace the table."
        )
    frame = frame.copy(deep=False)
    for name in () if is_sqlite else frame.columns:
        cells, kind = frame[name].dropna(), known[name]
        if loss := _loss(cells, kind):
            raise NodeError(
                f"Column '{name}' has {loss}, unlike the database's, which is of type {kind}. "
                "Convert it before this node, or replace the table."
            )
        if isinstance(kind, sa.Integer) and cells.dtype.kind == "f":
            frame[name] = frame[name].astype("Int64")
    return frame


def _loss(cells: "pd.Series[Any]", kind: Any) -> str | None:
    if cells.empty:
        return None
    if cells.dtype.kind == "f" and isinstance(kind, sa.Integer):
        is_whole = (cells == np.round(cells)) & (cells.abs() < 2**63)
        return None if is_whole.all() else "other than whole numbers"
    if cells.dtype.kind == "M" and isinstance(kind, sa.Date):
        return "times of day" if (cells != cells.dt.normalize()).any() else None
    if cells.dtype.kind == "M" and isinstance(kind, sa.DateTime):
        zone = "a time zone" if _has_zone(cells) else "no time zone"
        return zone if kind.timezone != _has_zone(cells) else None
    return None


def _insert(session: Session, target: sa.Table, frame: pd.DataFrame) -> None:
    if not (session.is_sqlite or session.is_postgresql):
        for rows in _batches(session, frame):
            values = [dict(zip(target.columns.keys(), row, strict=True)) for row in rows]
            session.connection.execute(target.insert(), values)
        return
    names = ".".join(_quoted(one) for one in (target.schema, target.name) if one)
    names += f" ({', '.join(map(_quoted, frame.columns))})"
    if session.is_sqlite:
        insert = f"INSERT INTO {names} VALUES ({', '.join('?' * frame.shape[1])})"
        for rows in _batches(session, frame):
            session.native.executemany(insert, rows)
    else:
        with session.native.cursor() as cursor, cursor.copy(f"COPY {names} FROM STDIN") as copy:
            for rows in _batches(session, frame):
                for row in rows:
                    copy.write_row(row)


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _batches(session: Session, frame: pd.DataFrame) -> Iterator[list[tuple[Any, ...]]]:
    for start in range(0, len(frame), BATCH_ROWS):
        session.progress(start / len(frame))
        part = frame.iloc[start : start + BATCH_ROWS]
        columns = [_values(cells, session.is_sqlite) for cells in _columns(part)]
        yield list(zip(*columns, strict=True))


def _values(cells: "pd.Series[Any]", is_sqlite: bool) -> list[Any]:
    values = cells.astype(object).where(cells.notna(), None).tolist()
    if cells.dtype.kind != "M":
        return values
    moments = [one and one.to_pydatetime(warn=False) for one in values]
    # SQLite has no type for them, but its functions read this text, with the zone.
    return [one and str(one) for one in moments] if is_sqlite else moments
