"""Where a password comes from, where it never goes, and when nothing connects."""

import logging
import pickle
import sys
import traceback
import zipfile

import pandas as pd
import pytest

from kernelflow import WorkflowError
from kernelflow.planning.planner import make_plan
from kernelflow.report.page import write_report
from kernelflow.running.runner import run_plan
from kernelflow.running.threads import on_threads
from kernelflow.workflow_file import read_workflow
from kernelflow_nodes.databases.session import Session
from tests.databases.servers import PASSWORD, SECRET, Database
from tests.support import command, load_yaml

LOOP = """\
  folds: {type: x_partitioner, inputs: {table: read}, settings: {folds: 2}}
  learn: {type: baseline_learner, inputs: {table: folds.train}}
  predict: {type: predictor, inputs: {model: learn, table: folds.test}}
  pool: {type: x_aggregator, inputs: {table: predict}}
"""
WITH_PASSWORDS = [
    f"postgresql://ann:{SECRET}@PLACE/shop",
    f"postgresql://ann:a b@/#{SECRET}@PLACE/shop",
    f"postgresql://ann@PLACE/shop?sslmode=require&password=a&{SECRET}",
    f"postgresql://ann@PLACE/shop?sslpassword={SECRET}",
    f"mssql+pyodbc://PLACE/?odbc_connect=UID%3Dann%3BPWD%3D{SECRET}",
    f"dbname=shop password={SECRET}",
]


def test_the_password_is_in_no_output_cache_log_report_or_job(postgresql, monkeypatch, caplog):
    monkeypatch.chdir(postgresql.folder)
    for name in ("sqlalchemy", "psycopg"):
        caplog.set_level(logging.DEBUG, name)
    postgresql.reader("SELECT a.id, b.name FROM pets a, pets b", LOOP)
    done = command("report", "w.yaml", "-o", "w.html", "--cache", "kept", "--debug")
    assert done.exit_code == 0, done.output
    failed = command("run", "w.yaml", "--json", "--debug", "--set", "read.query=SELECT nothing")
    assert failed.exit_code == 1
    seen = [text.encode() for text in (done.output, failed.output, caplog.text)]
    seen += [file.read_bytes() for file in postgresql.folder.glob("w.*")]
    for file in postgresql.folder.glob("kept/*.zip"):
        with zipfile.ZipFile(file) as archive:
            seen += map(archive.read, archive.namelist())

    def as_for_dask(job, *rest):
        seen.append(pickle.dumps(job))
        return on_threads(pickle.loads(seen[-1]), *rest)

    assert run_plan(make_plan(read_workflow(postgresql.folder / "w.yaml")), spread=as_for_dask).ok
    assert len(seen) > 10
    assert not any(SECRET.encode() in content for content in seen)


def test_a_drivers_error_does_not_carry_it(postgresql, monkeypatch):
    def refuse(*_, **given):
        raise ValueError(f"Bad options {given}")

    monkeypatch.setattr("psycopg.connect", refuse)
    (problem,) = postgresql.read("SELECT 1").problems
    assert "Bad options" in problem.message
    assert SECRET not in "".join(traceback.format_exception(problem.cause))
    assert problem.cause.__context__ is None


def test_a_missing_or_wrong_password_is_explained(postgresql, monkeypatch):
    cure = "KERNELFLOW_DATABASE, or any whose name begins so, to postgresql://ann:PASSWORD@127"
    monkeypatch.setenv("KERNELFLOW_DATABASE_SHOP", postgresql.url.replace("@", f":{SECRET}@"))
    error = postgresql.read("SELECT 1").error
    assert "authentication failed" in error
    assert cure in error
    assert SECRET not in error
    monkeypatch.delenv("KERNELFLOW_DATABASE_SHOP")
    assert cure in postgresql.read("SELECT 1").error
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    assert postgresql.rows("SELECT 1") == [(1,)]


@pytest.mark.parametrize("url", WITH_PASSWORDS)
def test_a_url_with_a_password_is_refused_and_not_repeated(tmp_path, doorbell, url):
    url = url.replace("PLACE", f"127.0.0.1:{doorbell.port}")
    with pytest.raises(WorkflowError, match="holds a password") as refusal:
        Database(url, tmp_path).read("SELECT 1")
    said = "".join(traceback.format_exception(refusal.value))
    assert SECRET not in said + str(refusal.value.__cause__)
    # The window writes a report of a faulty workflow too.
    plan = make_plan(read_workflow(file := tmp_path / "w.yaml"))
    write_report(plan, run_plan(plan), tmp_path / "w.html")
    assert SECRET not in (tmp_path / "w.html").read_text(encoding="utf-8")
    for more in ([], ["--set", f"read.connection={url} #"], ["--set", f"read.connection={url}"]):
        done = command("run", file, "--json", "--debug", *more)
        assert done.exit_code == 2
        assert SECRET not in done.output
    assert not doorbell.rang


@pytest.mark.parametrize("url", [{"password": SECRET}, f"ann:{SECRET}@db", f"a://ann:{SECRET}/b"])
def test_nor_is_what_is_no_url_at_all(tmp_path, url):
    (problem,) = Database(url, tmp_path).reader("SELECT 1").validate()
    assert problem.message.startswith("This is not a database's URL.")
    assert SECRET not in problem.message


def test_a_report_drops_one_that_the_run_did_not_use(sqlite):
    url = f"postgresql://ann:{SECRET}@localhost/shop"
    sqlite.reader("SELECT 1", f"# Was {url}\n", {"old": url, "other": None})
    page = sqlite.folder / "w.html"
    done = command("report", sqlite.folder / "w.yaml", "-o", page, "--set", f"other={url}")
    assert done.exit_code == 0
    text = page.read_text(encoding="utf-8")
    assert "Was postgresql://ann@localhost/shop" in text
    assert SECRET not in text
    assert str(sqlite.folder) not in text


# 127.1 is this machine too, but the nodes take it for another.
@pytest.mark.parametrize(
    "place",
    [
        "127.1:{0}/postgres",
        "127.0.0.1:{0}/postgres?host=127.1",
        "127.0.0.1:{0}/postgres?hostaddr=127.0.0.1",
        "/postgres?host=127.0.0.1,127.1&port={0},{0}",
    ],
)
def test_a_strangers_workflow_reaches_no_server_by_itself(tmp_path, doorbell, monkeypatch, place):
    monkeypatch.setenv("PGPASSWORD", PASSWORD)
    mine = Database(f"postgresql://ann@127.0.0.1:{doorbell.port}/postgres", tmp_path)
    monkeypatch.setenv("KERNELFLOW_DATABASE", mine.with_password)
    theirs = Database(f"postgresql://ann@{place.format(doorbell.port)}", tmp_path)
    frame = pd.DataFrame({"a": [1]})
    for result in (theirs.read("SELECT 1"), theirs.write(frame)):
        assert "does not name this database" in result.error
    assert not doorbell.rang


def test_a_password_goes_only_with_its_own_url(postgresql, monkeypatch):
    other = Database(postgresql.url + "?sslmode=disable", postgresql.folder)
    monkeypatch.setenv("DATABASE_URL", other.with_password)
    assert "no password supplied" in other.read("SELECT 1").error
    other.url = postgresql.url.replace("127.0.0.1", "127.1")
    monkeypatch.setenv("KERNELFLOW_DATABASE_2", other.with_password)
    assert other.rows("SELECT 1") == [(1,)]


def test_a_result_cannot_choose_the_connection(sqlite):
    settings = "{connection: 'sqlite:///${read.rows}.db', query: SELECT 1}"
    more = f"  other: {{type: sql_reader, settings: {settings}}}"
    (problem,) = sqlite.reader("SELECT 1", more).validate()
    assert "A connection cannot depend" in problem.message


def test_opening_validating_and_previewing_connect_to_nothing(tmp_path, doorbell, monkeypatch):
    monkeypatch.setattr(Session, "__init__", lambda *_, **__: pytest.fail("It connects."))
    text = f"""
    variables: {{shop: 'postgresql://ann@127.0.0.1:{doorbell.port}/shop'}}
    nodes:
      read: {{type: sql_reader, settings: {{connection: '${{shop}}', query: SELECT 1}}}}
      write:
        type: sql_writer
        inputs: {{table: read}}
        settings: {{connection: 'sqlite:///new.db', table_name: a}}
    """
    workflow = load_yaml(tmp_path, text)
    assert workflow.validate() == []
    assert workflow._repr_html_()
    assert command("validate", tmp_path / "w.yaml").exit_code == 0
    assert make_plan(read_workflow(tmp_path / "w.yaml")).steps["read"].node.preview() is None
    assert not doorbell.rang
    assert [file.name for file in tmp_path.iterdir()] == ["w.yaml"]


@pytest.mark.parametrize(
    ("kind", "module", "cure"),
    [
        ("postgresql", "psycopg", 'pip install "psycopg[binary]"'),
        ("mysql", "MySQLdb", "pip install mysqlclient"),
        ("mysql+pymysql", "pymysql", "pip install pymysql"),
        ("postgress", "nothing", "knows no database 'postgress'"),
    ],
)
def test_a_missing_driver_is_named(tmp_path, doorbell, monkeypatch, kind, module, cure):
    monkeypatch.setitem(sys.modules, module, None)
    database = Database(f"{kind}://ann@127.0.0.1:{doorbell.port}/shop", tmp_path)
    assert cure in database.read("SELECT 1").error


@pytest.mark.parametrize("url", ["sqlite://shop.db", "sqlite:///:memory:", "sqlite:///a?mode=rwc"])
def test_an_sqlite_url_names_just_a_file(tmp_path, url):
    (problem,) = Database(url, tmp_path).reader("SELECT 1").validate()
    assert "with three slashes" in problem.message
