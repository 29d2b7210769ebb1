"""What the SQL Writer leaves in a database, and how both nodes stop."""

import sqlite3
import threading
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sqlalchemy.dialects import registry
from sqlalchemy.dialects.postgresql.psycopg import PGDialect_psycopg

from kernelflow.extend import Context, Table
from kernelflow.extend.provisional import Cancelled
from kernelflow_nodes.databases import reading, writing
from kernelflow_nodes.databases.session import Session
from kernelflow_nodes.databases.sql_reader import SqlReader
from kernelflow_nodes.databases.sql_writer import SqlWriter

OLD = [(1, "Rex", 30.5), (2, "O'Malley", 4), (3, "50% cat", None)]
NEW = pd.DataFrame({"name": ["Tom", None], "id": [4.0, 5.0]})


def pets(database):
    return database.sql("SELECT * FROM pets ORDER BY id")


def address(database):
    return database.url if database.port else f"sqlite:///{database.folder / 'shop.db'}"


def test_a_table_comes_back_as_it_went(database):
    frame = pd.DataFrame(
        {
            "whole": pd.array([2**62 + 1, None, -1], "Int64"),
            "number": [0.1 + 0.2, np.nan, -np.inf],
            "text": ["é\t\\N'\n", None, ""],
            "ok": pd.array([True, None, False], "boolean"),
            "moment": pd.to_datetime(["2024-02-29 12:00:00.000001", None, "1900-01-01 00:00:00.0"]),
            "zoned": pd.to_datetime(["2024-07-01", None, "2024-01-01"]).tz_localize("Asia/Tokyo"),
        }
    )
    assert database.write(frame, table_name="all").metrics == {"rows": 3}
    frame["zoned"] = frame["zoned"].dt.tz_convert("UTC")
    pd.testing.assert_frame_equal(database.frame('SELECT * FROM "all"'), frame, check_exact=True)
    assert database.write(frame[:0], table_name="none").metrics == {"rows": 0}
    assert database.frame("SELECT * FROM none").columns.tolist() == frame.columns.tolist()


def test_the_three_modes(database):
    assert "The table 'pets' exists" in database.write(NEW).error
    assert pets(database) == OLD
    assert database.write(NEW, if_exists="append").error is None
    assert pets(database) == [*OLD, (4, "Tom", None), (5, None, None)]
    assert database.write(NEW, if_exists="replace").error is None
    assert pets(database) == [("Tom", 4), (None, 5)]
    assert database.write(NEW, if_exists="append", table_name="more").error is None
    assert database.tables() == ["more", "pets"]


def test_names_are_quoted(database):
    name = 'a.B"; DROP TABLE pets; -- %s :x'
    frame = pd.DataFrame({name: [1], "select": [2], "P (y=50%)": [3], "%(c0)s ?": [4]})
    for mode in ("fail", "replace", "append"):
        assert database.write(frame, table_name=name, if_exists=mode).error is None
    assert database.tables() == [name, "pets"]
    quoted = name.replace('"', '""')
    assert database.frame(f'SELECT * FROM "{quoted}"').equals(
        pd.concat([frame] * 2, ignore_index=True)
    )


def test_a_schema_and_long_names(postgresql):
    postgresql.sql('CREATE SCHEMA "My Shop"')
    assert postgresql.write(NEW, schema_name="My Shop").error is None
    assert postgresql.sql('SELECT count(*) FROM "My Shop".pets') == [(2,)]
    assert (
        "at most 63 bytes" in postgresql.write(pd.DataFrame({"é" * 32: [1]}), table_name="a").error
    )


def test_a_new_file_is_made_beside_the_workflow(sqlite):
    sqlite.url = "sqlite:///output/new.db"
    nanoseconds = pd.DataFrame({"at": pd.to_datetime(["2024-01-01 00:00:00.000000001"])})
    assert "cut to microseconds" in sqlite.write(nanoseconds).warnings[0]
    assert (sqlite.folder / "output" / "new.db").is_file()


def test_a_failed_write_leaves_the_old_table_whole(database, monkeypatch):
    monkeypatch.setattr(writing, "BATCH_ROWS", 1)
    twice = pd.DataFrame({"id": [4, 5, 1]})
    assert "unique" in database.write(twice, if_exists="append").error.lower()
    # Each database refuses the last row for one of its two cells.
    unfit = pd.DataFrame({"id": np.array([1, 2**64 - 1], "uint64"), "name": ["a", "\0"]})
    assert database.write(unfit, if_exists="replace").error
    assert database.write(unfit, table_name="more").error
    assert "no column 'age'" in database.write(NEW.assign(age=1), if_exists="append").error
    assert (pets(database), database.tables()) == (OLD, ["pets"])
    assert "unique" in database.write(twice, if_exists="append").error.lower()  # Its key, too.


@pytest.mark.parametrize(
    ("kind", "cells", "loss"),
    [
        ("INT", [1.5], "other than whole numbers"),
        ("DATE", pd.to_datetime(["2024-01-01 12:00"]), "times of day"),
        ("TIMESTAMP", pd.to_datetime(["2024-01-01 12:00Z"]), "has a time zone"),
        ("TIMESTAMPTZ", pd.to_datetime(["2024-01-01 12:00"]), "has no time zone"),
    ],
)
def test_appending_cuts_nothing_off(postgresql, kind, cells, loss):
    postgresql.sql(f"CREATE TABLE more (a {kind})")
    result = postgresql.write(pd.DataFrame({"a": cells}), table_name="more", if_exists="append")
    assert loss in result.error


def cancelling(when):
    def on_progress(fraction):
        if when(fraction):
            raise Cancelled

    return Context(on_progress=on_progress)


@pytest.fixture
def ended(monkeypatch):
    """Set once the thread that talks to the database has let go of it."""
    event, work = threading.Event(), Session._work
    monkeypatch.setattr(Session, "_work", lambda *arguments: (work(*arguments), event.set()))
    return event


@pytest.mark.parametrize("mode", ["replace", "append"])
@pytest.mark.parametrize("at", [0.5, 1.0])
def test_a_cancelled_write_leaves_the_old_table_whole(database, monkeypatch, ended, mode, at):
    monkeypatch.setattr(writing, "BATCH_ROWS", 1)
    node = SqlWriter(connection=address(database), table_name="pets", if_exists=mode)
    with pytest.raises(Cancelled):
        node.execute(cancelling(lambda fraction: fraction >= at), Table(NEW))
    assert ended.wait(30)
    assert pets(database) == OLD


def test_a_write_that_waits_for_a_lock_stops_and_does_not_happen_later(database, ended):
    node, polls = (
        SqlWriter(connection=address(database), table_name="pets", if_exists="replace"),
        [],
    )
    with closing(database.connect()) as other:
        other.execute("BEGIN")
        other.execute("DELETE FROM pets")
        with pytest.raises(Cancelled):
            node.execute(cancelling(lambda _: polls.append(0) or len(polls) > 4), Table(NEW))
        other.execute("ROLLBACK")
    assert ended.wait(30)
    assert pets(database) == OLD


def test_cancelling_ends_an_endless_query_in_the_database_too(database, ended):
    endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT count(*) FROM n"
    query, polls = "SELECT pg_sleep(600)" if database.port else endless, []
    with pytest.raises(Cancelled):
        SqlReader(connection=address(database), query=query).execute(
            cancelling(lambda _: polls.append(0) or len(polls) > 4)
        )
    assert ended.wait(30)


def test_cancelling_does_not_wait_for_a_server_that_does_not_answer(doorbell, ended):
    node = SqlReader(connection=f"postgresql://ann@127.0.0.1:{doorbell.port}/a", query="SELECT 1")
    with pytest.raises(Cancelled):
        node.execute(cancelling(lambda _: doorbell.rang))


def test_many_rows_come_and_go_in_parts_with_progress(database):
    frame, told = pd.DataFrame({"id": np.arange(3 * reading.BATCH_ROWS + 1)}), []
    context = Context(on_progress=told.append)
    SqlWriter(connection=address(database), table_name="many").execute(context, Table(frame))
    assert len(set(told)) > 5
    told.clear()
    node = SqlReader(connection=address(database), query="SELECT * FROM many ORDER BY id")
    assert node.execute(context)["table"].to_pandas().equals(frame)
    assert len(set(told)) == 5


def test_a_file_is_read_whole_after_its_writer_was_killed(sqlite):
    file, crashed = sqlite.folder / "shop.db", sqlite.folder / "crashed.db"
    with closing(sqlite3.connect(file, isolation_level=None)) as writer:
        writer.executescript(
            "PRAGMA cache_size = 1; BEGIN; DROP TABLE pets;"
            "CREATE TABLE pets AS SELECT zeroblob(100000)"
        )
        for suffix in (".db", ".db-journal"):
            crashed.with_suffix(suffix).write_bytes(file.with_suffix(suffix).read_bytes())
    sqlite.url = "sqlite:///crashed.db"
    assert sqlite.rows("SELECT count(*) FROM pets") == [(3,)]


class OtherDialect(PGDialect_psycopg):
    """The tests' server, as a kind of database of which the nodes know nothing."""

    name = driver = "other"
    supports_statement_cache = True


def test_another_kind_of_database_goes_through_sqlalchemy_alone(postgresql, monkeypatch):
    monkeypatch.setitem(registry.impls, "other", lambda: OtherDialect)
    other = type(postgresql)(postgresql.url.replace("postgresql", "other"), postgresql.folder)
    monkeypatch.setenv("KERNELFLOW_DATABASE", other.with_password)
    assert other.write(NEW, if_exists="append").error is None
    assert "Only SQLite and PostgreSQL" in other.write(NEW, if_exists="replace").error
    assert other.rows("SELECT name FROM pets WHERE id % 9 = ${id}", id=4) == [("Tom",)]
    assert other.rows("SELECT name FROM pets WHERE id % 9 = 1") == [("Rex",)]
    assert "might change" in other.read("SELECT * INTO more FROM pets").error
