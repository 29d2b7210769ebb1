"""The examples of docs/databases.md run, one after the other."""

import shlex
import textwrap

from kernelflow_nodes.databases.address import password_for
from tests.databases.servers import Database
from tests.support import blocks, data, run_yaml

PAGE = "docs/databases.md"


def test_the_workflows_and_queries(examples):
    fill, learn = blocks(PAGE, "yaml")
    iris = data("iris")
    assert run_yaml(examples, fill).ok
    result = run_yaml(examples, "variables: {shortest: 5}\nnodes:\n" + textwrap.indent(learn, "  "))
    assert result.ok
    assert result["read"].metrics["rows"] == (long := (iris.sepal_length >= 5).sum())
    flowers = Database("sqlite:///flowers.db", examples)
    variables = {"shortest": 5, "kinds": ["setosa", "virginica"], "part": "vir"}
    rows = [flowers.rows(query, **variables) for query in blocks(PAGE, "sql")[0].splitlines()]
    assert list(map(len, rows)) == [long, 100, 50, 1]
    assert rows[-1] == [("12:30 is 50% of ${nothing}",)]


def test_the_variable_gives_the_password(monkeypatch):
    monkeypatch.setenv(*shlex.split(blocks(PAGE, "sh")[0])[1].split("="))
    assert password_for("postgresql://ann@db.example.com:5432/shop") == "secret"
