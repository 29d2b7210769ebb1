"""What the SQL Reader gives, and what it never does to a database."""

import hashlib
from datetime import date

import numpy as np
import pandas as pd
import pytest

from kernelflow import WorkflowError
from kernelflow.extend import NodeError
from kernelflow_nodes.databases import reading
from kernelflow_nodes.databases.query import Query
from tests.databases.servers import Database
from tests.support import load_yaml

INJECTION = "x'; DROP TABLE pets; --"
BIG = 2**62 + 1


def files_in(folder):
    return {
        path.name: hashlib.sha256(path.read_bytes()).digest()
        for path in folder.iterdir()
        if path.suffix != ".yaml"
    }


def test_it_gives_what_pandas_does(sqlite):
    result = sqlite.read("SELECT * FROM pets; -- All of them.")
    connection = sqlite.connect()
    expected = pd.read_sql("SELECT * FROM pets", connection)
    connection.close()
    pd.testing.assert_frame_equal(result.outputs["table"].to_pandas(), expected)
    assert (result.metrics, result.warnings) == ({"rows": 3, "columns": 3}, [])


def test_a_file_is_relative_to_the_workflow_or_from_an_override_to_the_caller(sqlite, monkeypatch):
    (elsewhere := sqlite.folder / "50% #1").mkdir()
    Database("", elsewhere).sql("CREATE TABLE pets AS SELECT 7 AS id")
    monkeypatch.chdir(elsewhere)
    sqlite.url = "sqlite:///${file}"
    workflow = sqlite.reader("SELECT id FROM pets", variables={"file": "shop.db"})
    runs = [{}, {"file": "shop.db"}, {"read.connection": "sqlite:///shop.db"}]
    assert [workflow.run(one)["read"].metrics["rows"] for one in runs] == [3, 1, 1]


def test_reading_creates_no_file(sqlite):
    sqlite.sql("PRAGMA journal_mode = WAL")
    before = files_in(sqlite.folder)
    assert sqlite.rows("SELECT count(*) FROM pets") == [(3,)]
    sqlite.url = "sqlite:///new/shpo.db"
    assert "shpo.db does not exist" in sqlite.read("SELECT 1").error
    assert files_in(sqlite.folder) == before


def test_the_database_words_a_mistake(database):
    error = database.read("SELECT wieght FROM pets").error
    assert "The database says: " in error
    assert "wieght" in error


def test_variables_are_values_and_never_sql(database):
    rows = database.rows
    assert rows("SELECT id FROM pets WHERE name = ${n}", n="O'Malley") == [(2,)]
    assert rows("SELECT id FROM pets WHERE name = '${n}'", n="x' OR ''='") == []
    assert rows("SELECT ${n}, 'it''s ${n}!' AS b", n=INJECTION) == [
        (INJECTION, f"it's {INJECTION}!")
    ]
    assert rows("SELECT ${n} AS a FROM pets WHERE id = 1", n="name") == [("name",)]
    assert rows("SELECT id FROM pets WHERE name LIKE '%${n}%' AND id % 2 = 1", n="cat") == [(3,)]
    assert rows("SELECT 5 -${n} /* ${n} ' */ -- ${n} '", n=np.int64(-2)) == [(7,)]
    assert rows("SELECT id > ${n}, count(*) FROM pets GROUP BY id > ${n} ORDER BY 1", n=1) == [
        (False, 1),
        (True, 2),
    ]
    assert rows("SELECT ${n} * ${n}", n=300) == [(90_000,)]
    assert rows("SELECT coalesce(${n}, '${n} kg', 'none')", n=None) == [("none",)]
    assert rows("SELECT 1 WHERE ${day} > '2024-02-29'", day=date(2024, 3, 1)) == [(1,)]
    assert database.tables() == ["pets"]


@pytest.mark.parametrize("more", ["", " WHERE 1 = ${one}"])
def test_marks_of_other_parameters_are_plain_text(database, more):
    text = r"12:30 :name \:x ? %s %(p1)s 100% $1 ; --"
    query = f"""SELECT '{text}' AS "a:b?%", '$${{one}}' AS b{more}"""
    assert database.frame(query, one=1).to_dict("list") == {"a:b?%": [text], "b": ["${one}"]}


def test_a_list_serves_in(database):
    for form in ("IN ${names}", "in (${names})", "IN ('nobody', ${names})"):
        query = f"SELECT id FROM pets WHERE name {form} ORDER BY id"
        assert database.rows(query, names=["Rex", INJECTION, "O'Malley"]) == [(1,), (2,)]
    assert database.rows("SELECT id FROM pets WHERE id IN ${ids}", ids=3) == [(3,)]
    assert "single value" in database.read("SELECT '${ids}'", ids=[1]).error
    empty = database.read("SELECT id FROM pets WHERE id NOT IN ${ids}", ids=[])
    assert "'ids' is empty" in empty.error if database.port else empty.metrics["rows"] == 3


def test_postgresqls_casts_and_quotes(postgresql):
    query = r"SELECT ${n}::int + 1, '${n}'::text, $x$a';$x$, E'\';' /* /* ; */ ' */, ${n}::text"
    assert postgresql.rows(query, n="41") == [(42, "41", "a';", "';", "41")]


def test_a_metric_is_bound_too(database):
    query = "SELECT name FROM pets WHERE id = ${read.rows}"
    other = f"{{connection: '{database.url}', query: '{query}'}}"
    more = f"  other: {{type: sql_reader, settings: {other}}}\n"
    workflow = database.reader("SELECT * FROM pets", more)
    assert workflow.run()["other"].outputs["table"].column("name").tolist() == ["50% cat"]
    database.sql("DELETE FROM pets WHERE id = 3")
    assert workflow.run()["other"].outputs["table"].column("name").tolist() == ["O'Malley"]


def test_a_component_binds_its_settings(sqlite):
    text = """
    nodes:
      part:
        type: component
        settings: {who: "O'Malley"}
        workflow:
          variables: {who: Rex}
          nodes:
            read:
              type: sql_reader
              settings:
                connection: sqlite:///shop.db
                query: SELECT id FROM pets WHERE name = ${who}
            out: {type: component_output, inputs: {value: read}}
    """
    workflow = load_yaml(sqlite.folder, text)
    assert workflow.run()["part"].outputs["out"].column("id").tolist() == [2]
    sqlite.sql("UPDATE pets SET id = 9 WHERE id = 2")
    assert workflow.run()["part"].outputs["out"].column("id").tolist() == [9]


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("${n}", "not for SQL"),
        ('SELECT "${n}" FROM pets', "cannot be part of a name"),
        ("SELECT [${n}] FROM pets", "cannot be part of a name"),
        ("SELECT ${m}", "Unknown variable 'm'"),
        ("SELECT 1,\n'a", "on line 2 is not closed"),
        ("-- Nothing.", "Begin the query with SELECT"),
        ("SELECT 1; SELECT 2", "several statements"),
    ],
)
def test_validation_finds_a_faulty_query(sqlite, query, message):
    (problem,) = sqlite.reader(query, variables={"n": "SELECT 1"}).validate()
    assert message in problem.message
    assert problem.setting == ("query",)


CHANGES = [
    "DELETE FROM pets",
    "DELETE FROM pets RETURNING *",
    "DROP TABLE pets",
    "CREATE TABLE more AS SELECT 1",
    "SELECT 1; COMMIT; DELETE FROM pets; COMMIT",
    "COMMIT",
    "WITH gone AS (DELETE FROM pets RETURNING *) SELECT * FROM gone",
    "WITH one AS (SELECT 1) DELETE FROM pets RETURNING *",
    "SELECT * INTO more FROM pets",
    "PRAGMA user_version = 7",
    "PRAGMA journal_mode = WAL",
    "ATTACH 'more.db' AS more",
    "VACUUM INTO 'copy.db'",
]


@pytest.mark.parametrize("checked", [True, False], ids=["as it is", "by the database alone"])
def test_no_query_changes_anything(database, monkeypatch, checked):
    monkeypatch.chdir(database.folder)
    if not checked:
        monkeypatch.setattr(Query, "parse", lambda *_: Query((), {}, ""))
    before = database.sql("SELECT * FROM pets"), database.tables(), files_in(database.folder)
    for query in CHANGES:
        if not checked:
            monkeypatch.setattr(Query, "statement", lambda *_, text=query: (text, ()))
        try:
            assert database.read(query).error, query
        except WorkflowError:
            assert checked
    after = database.sql("SELECT * FROM pets"), database.tables(), files_in(database.folder)
    assert after == before


def test_nor_does_a_function_or_a_sequence(postgresql):
    postgresql.sql(
        "CREATE SEQUENCE counter",
        "CREATE FUNCTION purge() RETURNS int AS 'DELETE FROM pets; SELECT 1' LANGUAGE sql",
    )
    unlocked = "set_config('transaction_read_only', 'off', true), purge()"
    for call in ("purge()", "nextval('counter')", unlocked):
        assert postgresql.read(f"SELECT {call}").error
    postgresql.read("SELECT lo_create(0)")  # Older servers allow this one until the rollback.
    counts = "(SELECT count(*) FROM pets), (SELECT count(*) FROM pg_largeobject_metadata)"
    assert postgresql.sql(f"SELECT {counts}, nextval('counter')") == [(3, 0, 1)]


def test_another_databases_query_may_not_even_name_a_change():
    for query in ("SELECT 1 DELETE FROM pets", "SELECT 1INTO more", r"SELECT '\', ''"):
        with pytest.raises(NodeError, match="might change something"):
            Query.parse(query, "mssql").require_harmless()
    Query.parse("SELECT created, last_update FROM pets;", "mssql").require_harmless()


@pytest.mark.parametrize("batch", [1, 100])
def test_types(database, monkeypatch, batch):
    monkeypatch.setattr(reading, "BATCH_ROWS", batch)
    database.sql(
        "CREATE TABLE kinds (big BIGINT, price DECIMAL(6, 2), ok BOOLEAN, day DATE, "
        "moment TIMESTAMP, zoned TIMESTAMP WITH TIME ZONE, note TEXT)",
        "INSERT INTO kinds VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL), "
        f"({BIG}, 3, TRUE, '2024-02-29', '2024-02-29 12:00:00.5', '2024-07-01 12:00:00+02:00', ''),"
        "(1, 1234.56, FALSE, '1066-10-14', '2024-01-01 00:00:00', '2024-01-01 12:00:00Z', '007')",
    )
    moments = pd.to_datetime([None, "2024-02-29 12:00:00.5", "2024-01-01 00:00:00.0"])
    expected = pd.DataFrame(
        {
            "big": pd.array([None, BIG, 1], "Int64"),
            "price": [np.nan, 3, 1234.56],
            "ok": pd.array([None, True, False], "boolean"),
            "day": np.array(["NaT", "2024-02-29", "1066-10-14"], "datetime64[us]"),
            "moment": moments,
            "zoned": pd.to_datetime([None, "2024-07-01 10:00Z", "2024-01-01 12:00Z"]),
            "note": [None, "", "007"],
        }
    )
    result = database.read("SELECT * FROM kinds")
    frame = result.outputs["table"].to_pandas()
    frame["day"] = frame["day"].dt.as_unit("us")
    pd.testing.assert_frame_equal(frame, expected, check_exact=True)
    assert result.warnings == []
    types = [column.type for column in result.outputs["table"].schema]
    for rest in ("WHERE 1 = ${zero}", "WHERE big IS NULL"):
        table = database.read(f"SELECT * FROM kinds {rest}", zero=0).outputs["table"]
        assert [column.type for column in table.schema] == types


@pytest.mark.parametrize("batch", [1, 100])
def test_sqlites_mixed_columns_lose_nothing(sqlite, monkeypatch, batch):
    monkeypatch.setattr(reading, "BATCH_ROWS", batch)
    sqlite.sql(
        "CREATE TABLE mixed (a INT, b, c, flag BOOLEAN, day DATE)",
        f"INSERT INTO mixed VALUES (1, 1, {BIG}, 2, 'soon'), ('n/a', 2.5, 0.5, 1, '2024-01-01')",
    )
    result = sqlite.read("SELECT * FROM mixed")
    assert result.outputs["table"].to_pandas().to_dict("list") == {
        "a": ["1", "n/a"],
        "b": [1.0, 2.5],
        "c": [str(BIG), "0.5"],
        "flag": [2, 1],
        "day": ["soon", "2024-01-01"],
    }
    assert [warning[:10] for warning in result.warnings] == ["Column 'a'", "Column 'c'"]
    assert "Column 'picture' holds lists, bytes" in sqlite.read("SELECT x'ff00' AS picture").error


def test_postgresqls_other_types(postgresql):
    texts = {
        "uuid": "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11",
        "jsonb": '{"a": [1]}',
        "int[]": "{1,2}",
        "interval": "1 mon",
        "timetz": "12:00:00+02",
    }
    query = ", ".join(f"'{text}'::{kind}" for kind, text in texts.items())
    assert postgresql.rows(f"SELECT {query}") == [tuple(texts.values())]
    result = postgresql.read(
        f"SELECT * FROM (VALUES ({BIG}::numeric, 1 / 3.0, 'NaN'::numeric), (NULL, 1, 1.5)) "
        "AS t (id, third, odd)"
    )
    expected = {"id": pd.array([BIG, None], "Int64"), "third": [1 / 3, 1], "odd": [np.nan, 1.5]}
    pd.testing.assert_frame_equal(result.outputs["table"].to_pandas(), pd.DataFrame(expected))
    assert result.warnings == ["Column 'third' has decimals of over 15 digits, which were rounded."]


def test_repeated_names_are_told_apart(database):
    result = database.read('SELECT a.id, b.id, 0 AS "id (#1)" FROM pets a JOIN pets b ON b.id = 3')
    assert result.outputs["table"].to_pandas().iloc[0].to_dict() == {
        "id": 1,
        "id (#2)": 3,
        "id (#1)": 0,
    }
    assert "became 'id (#2)'" in result.warnings[0]
