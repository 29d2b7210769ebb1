"""Nodes and models from other packages are as good as ours, and their faults stay their own."""

import pytest

import kernelflow
from kernelflow.registry import node_class
from tests.support import command, data, load_yaml, run_yaml

CLIPPING = """
    nodes:
      read: {type: csv_reader, settings: {path: data/iris.csv}}
      clip: {type: clipper, inputs: {table: read}, settings: {column: sepal_length, ceiling: 5}}
"""
CARELESS = """
import pandas as pd
from kernelflow.extend import TABLE, Node, NodeInfo, Port, Table

class Careless(Node):
    info = NodeInfo("Careless")
    outputs = {{"table": Port(TABLE, "Rows.")}}

    def execute(self, context):
        return {}
"""
CENTRING = """
from dataclasses import dataclass
import numpy as np
from kernelflow.extend import (
    TABLE, Model, ModelSpec, Node, NodeInfo, Port, PortType, Summary, View
)

@dataclass(frozen=True)
class CentreSpec(ModelSpec):
    pass

@dataclass(frozen=True)
class Centre(Model):
    means: np.ndarray
    spec = CentreSpec()
    nbytes = 8

    def describe(self):
        return Summary(f"Centred on {self.means[0]:.4f}")

    def to_state(self):
        return {"means": self.means}

    @classmethod
    def from_state(cls, state):
        return cls(state["means"])

class Centring(Node):
    info = NodeInfo("Centring")
    inputs = {"table": Port(TABLE, "Rows.")}
    outputs = {"model": Port(PortType("centre", CentreSpec), "Their mean.")}
    metrics = {"rows": "How many there were."}
    views = {"bar": View("The mean.", lambda plot, scene: plot.gca().bar(0, scene.metrics["rows"]))}

    def execute(self, context, table):
        context.record(rows=len(table))
        return {"model": Centre(table.numbers(["sepal_length"]).mean(axis=0))}
"""


def test_the_manuals_node_runs_and_is_checked(third_party_node, examples):
    workflow = load_yaml(examples, CLIPPING)
    clipped = workflow.run()["clip"].outputs["table"].to_pandas()
    assert list(clipped["sepal_length"]) == [min(x, 5) for x in data("iris")["sepal_length"]]
    (problem,) = workflow.validate({"clip.column": "species"})
    assert "of type text, but number is needed" in problem.message


def test_it_is_listed_and_documented_beside_one_that_is_broken(third_party_node):
    listed = command("nodes")
    assert "Lowers a column's large values to a ceiling." in listed.stdout
    assert "'broken' cannot be loaded from my_nodes:Absent" in listed.stderr
    assert "ceiling: number (default: 1)" in command("nodes", "clipper").stdout


def test_a_model_of_another_package_is_saved_and_its_view_exported(install_package, examples):
    nodes, models = "centring = my_nodes:Centring", "centre = my_nodes:Centre"
    install_package(CENTRING, f"[kernelflow.nodes]\n{nodes}\n[kernelflow.models]\n{models}\n")
    text = (
        CLIPPING.partition("      clip")[0] + "      fit: {type: centring, inputs: {table: read}}"
    )
    load_yaml(examples, text)
    exports = (f"--export=fit={examples / name}" for name in ("c.kfmodel", "c.svg"))
    assert command("run", examples / "w.yaml", *exports).exit_code == 0
    assert "<svg" in (examples / "c.svg").read_text()
    result = run_yaml(examples, "nodes: {m: {type: model_reader, settings: {path: c.kfmodel}}}")
    assert result["m"].outputs["model"].describe().headline == "Centred on 5.8433"


def test_no_package_replaces_our_nodes_or_passes_off_something_else(install_package):
    install_package("x = 1", "[kernelflow.nodes]\nscorer = my_nodes:x\nodd = my_nodes:x\n")
    assert node_class("scorer").info.title == "Scorer"
    with pytest.raises(kernelflow.NodeError, match="not a subclass of Node"):
        node_class("odd")


@pytest.mark.parametrize(
    ("returned", "words"),
    [
        ("None", "must return a table under 'table'"),
        ("{'table': pd.DataFrame()}", "must return a table under 'table'"),
        ("{'table': Table(pd.DataFrame({'x': [1]}, index=['a']))}", "call reset_index()"),
        ("{'table': Table(pd.DataFrame([[1]]))}", "column names must be text"),
    ],
)
def test_an_authors_slip_is_explained(install_package, tmp_path, returned, words):
    install_package(CARELESS.format(returned), "[kernelflow.nodes]\ncareless = my_nodes:Careless")
    assert words in run_yaml(tmp_path, "nodes: {it: {type: careless}}")["it"].error
