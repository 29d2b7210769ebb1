"""Fetching a query's rows, in a transaction that can change nothing and is never committed."""

import re
import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from typing import Any

import pyarrow as pa

from kernelflow_nodes.databases.cells import MOMENT, MOMENT_IN_UTC, FetchedColumn
from kernelflow_nodes.databases.query import Query
from kernelflow_nodes.databases.session import Session

BATCH_ROWS = 5000
# A database does not say how many rows will come. The progress is one half at this many.
_HALFWAY_ROWS = 200_000
# By a part of the type's name, as SQLite itself goes.
_SQLITE_TYPES = {
    "BOOL": pa.bool_(),
    "DATE|TIMESTAMP": MOMENT,
    "INT": pa.int64(),
    "CHAR|CLOB|TEXT": pa.string(),
}
# Any other type comes as the text that the server prints.
_POSTGRESQL_TYPES = {
    "bool": pa.bool_(),
    **dict.fromkeys(("int2", "int4", "int8"), pa.int64()),
    **dict.fromkeys(("float4", "float8", "numeric"), pa.float64()),
    **dict.fromkeys(("date", "timestamp"), MOMENT),
    "timestamptz": MOMENT_IN_UTC,
}


def fetch(session: Session, query: Query) -> list[FetchedColumn]:
    if session.is_sqlite:
        return _from_sqlite(session, query)
    if session.is_postgresql:
        return _from_postgresql(session, query)
    query.require_harmless()
    text, parameters = query.statement(session.connection.dialect.paramstyle)
    options = {"stream_results": True, "no_parameters": not parameters}
    with session.connection.exec_driver_sql(text, parameters, options) as result:
        return _filled(session, result, [FetchedColumn(name) for name in result.keys()])  # noqa: SIM118


def _from_sqlite(session: Session, query: Query) -> list[FetchedColumn]:
    database: sqlite3.Connection = session.native
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.execute("BEGIN")
    declared = []
    # Python does not tell the types of a query's columns, but SQLite tells those of a view's.
    with suppress(sqlite3.OperationalError):
        database.execute(f"CREATE TEMP VIEW kernelflow_query AS {query.statement(None)[0]}")
        declared = [one[2] for one in database.execute("PRAGMA temp.table_info(kernelflow_query)")]
    database.execute("PRAGMA query_only = ON")
    with closing(database.execute(*query.statement("qmark"))) as cursor:
        columns = [FetchedColumn(one[0]) for one in cursor.description]
        for column, name in zip(columns, declared, strict=False):
            kinds = (kind for word, kind in _SQLITE_TYPES.items() if re.search(word, name.upper()))
            column.declared = next(kinds, None)
        return _filled(session, cursor, columns)


def _from_postgresql(session: Session, query: Query) -> list[FetchedColumn]:
    from psycopg.types.numeric import Int4
    from psycopg.types.string import TextLoader

    database, declared = session.native, {}
    database.read_only = True
    database.execute("SET LOCAL cursor_tuple_fraction = 1")  # Plan for fetching all rows.
    for known in database.adapters.types:
        database.adapters.register_loader(known.array_oid, TextLoader)
        if known.name in _POSTGRESQL_TYPES:
            declared[known.oid] = _POSTGRESQL_TYPES[known.name]
        else:
            database.adapters.register_loader(known.oid, TextLoader)
    # A named cursor stays on the server, which declares one only for a single query that reads.
    with database.cursor("kernelflow") as cursor:
        text, parameters = query.statement("pyformat")
        assert isinstance(parameters, dict)
        # As a number in the text would be. psycopg sends a smallint, in which 300 * 300 overflows.
        small = {n: Int4(v) for n, v in parameters.items() if type(v) is int and abs(v) < 2**31}
        cursor.execute(text, parameters | small or None)
        columns = [
            FetchedColumn(one.name, declared.get(one.type_code, pa.string()))
            for one in cursor.description or ()
        ]
        return _filled(session, cursor, columns)


def _filled(session: Session, cursor: Any, columns: list[FetchedColumn]) -> list[FetchedColumn]:
    count = 0
    rows: Sequence[Sequence[Any]]
    while rows := cursor.fetchmany(BATCH_ROWS):
        for column, values in zip(columns, zip(*rows, strict=True), strict=True):
            column.extend(values)
        count += len(rows)
        session.progress(count / (count + _HALFWAY_ROWS))
    return columns
