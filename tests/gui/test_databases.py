"""The SQL nodes in the window."""

import threading
from functools import partial

import pytest
from PyQt6.QtTest import QTest

from kernelflow.editing import edits
from kernelflow.errors import NodeError
from kernelflow.workflow_file import parse_workflow
from kernelflow_gui.document.status import Light
from kernelflow_gui.editing.expanding import expand
from kernelflow_gui.editing.paths import relocate
from kernelflow_nodes.databases.sql_reader import SqlReader
from tests.databases.servers import SECRET, Database

WORKFLOW = """\
variables: {least: 1}
nodes:
  read:
    type: sql_reader
    settings: {connection: 'sqlite:///shop.db', query: 'SELECT * FROM pets WHERE id >= ${least}'}
  sort: {type: sorter, inputs: {table: read}, settings: {columns: [name]}}
  write:
    type: sql_writer
    inputs: {table: sort}
    settings: {connection: 'sqlite:///shop.db', table_name: log, if_exists: append}
"""


@pytest.fixture
def shop(user, tmp_path):
    database = Database("", tmp_path)
    database.sql("CREATE TABLE pets (id, name)", "INSERT INTO pets VALUES (1, 'Rex'), (2, 'Ada')")
    user.open_text(WORKFLOW)
    return database


def names(user):
    return user.editor.execution.product("sort").outputs["table"].column("name").tolist()


def test_execute_reads_anew_and_editing_does_not(user, shop, executions):
    user.select("read")
    user.press("Ctrl+F7")  # Live mode.
    user.select("sort")
    assert not executions
    assert not user.editor.execution.planner.step("sort").input_specs["table"]
    user.execute_all()
    assert user.lights(Light.DONE) == {"read", "sort", "write"}
    assert user.message.startswith("Executed")
    offered, _ = user.window.bench.settings.page.form.rows["columns"]._field.columns
    assert [column.name for column in offered] == ["id", "name"]
    user.execute_all()
    assert executions == {"read": 2, "sort": 1, "write": 2}

    shop.sql("INSERT INTO pets VALUES (3, 'Tom')")
    user.choose(user.setting("order").focusProxy(), "Descending")
    user.settle()
    assert (names(user), executions["read"]) == (["Rex", "Ada"], 2)
    user.select("sort")
    user.press("F7")
    user.settle()
    assert names(user) == ["Tom", "Rex", "Ada"]

    user.editor.document.edit(partial(edits.set_variable, name="least", value=2), "Set")
    user.settle()
    assert (user.lights(Light.DONE), executions["read"]) == (set(), 3)
    user.press("Ctrl+Z")
    user.settle()
    assert user.lights(Light.DONE) == {"read", "sort"}

    shop.sql("DROP TABLE pets")
    user.execute_all()
    assert (user.lights(Light.FAILED), user.lights(Light.DONE)) == ({"read"}, set())
    assert shop.sql("SELECT count(*) FROM log") == [(4,)]


def test_a_column_that_has_gone_is_a_failure_of_its_node(user, shop):
    shop.sql("ALTER TABLE pets RENAME name TO nmae")
    user.execute_all()
    assert user.message == "1 node failed."
    assert "no column 'name'" in user.status("sort").detail


def test_a_writer_that_is_cancelled_during_the_read_stays_cancelled(user, shop, monkeypatch):
    gate, execute = threading.Event(), SqlReader.execute
    monkeypatch.setattr(SqlReader, "execute", lambda *given: gate.wait(30) and execute(*given))
    user.press("Shift+F7")
    user.qtbot.waitUntil(lambda: user.status("read").light is Light.RUNNING)
    user.click("write")
    user.press("F9")
    gate.set()
    user.settle()
    assert user.lights(Light.DONE) == {"read", "sort"}
    assert shop.tables() == ["pets"]


def test_a_typed_password_never_enters_the_document(user, shop, tmp_path, monkeypatch):
    monkeypatch.setattr(SqlReader, "execute", lambda *_: pytest.fail("Editing connects."))
    user.select("read")
    field = user.setting("connection").input
    for _ in range(2):  # The second time, nothing is left to change.
        user.type_in(field, f"postgresql://ann:{SECRET}@db.invalid/shop")
        user.settle()
        assert field.text() == "postgresql://ann@db.invalid/shop"
    query = user.setting("query").input
    query.setFocus()
    query.selectAll()
    QTest.keyClicks(query, "SELECT ${least}\t")
    user.press("Ctrl+S")
    saved = (tmp_path / "mine.yaml").read_text()
    assert "ann@db.invalid" in saved
    assert "SELECT ${least}" in saved
    for _ in range(2):
        assert SECRET not in user.text
        user.press("Ctrl+Z")
    assert user.text == WORKFLOW
    variable = partial(edits.set_variable, name="shop", value=f"mysql://ann:{SECRET}@db.invalid")
    user.editor.document.edit(variable, "Set")
    assert user.workflow.variables["shop"] == "mysql://ann@db.invalid"


def test_the_file_stays_the_same_when_the_workflow_moves(tmp_path):
    moved = relocate(parse_workflow(WORKFLOW, tmp_path / "a.yaml"), tmp_path / "sub" / "a.yaml")
    assert moved.nodes["read"].settings["connection"] == "sqlite:///../shop.db"


def test_no_edit_pastes_a_value_into_a_query():
    def query(workflow):
        return workflow.nodes["read"].settings["query"]

    workflow = parse_workflow(WORKFLOW)
    assert query(edits.rename_variable(workflow, "least", "low")).endswith("${low}")
    assert query(edits.remove_variable(workflow, "least")).endswith("${least}")
    outer = parse_workflow("nodes: {part: {type: component, settings: {least: 'x${least}'}}}")
    with pytest.raises(NodeError, match="takes 'least' as a parameter"):
        expand(edits.change_node(outer, "part", workflow=workflow), "part")
