import hashlib
import re
from importlib.metadata import version

import pytest

from kernelflow.extend import View
from kernelflow.registry import node_class
from kernelflow.report.picture import picture_of
from kernelflow.workflow.definition import Link, NodeEntry, Workflow
from tests.support import SEARCH, command, edited_iris


def report_of(path, *arguments, status=0):
    page = path.with_suffix(".html")
    assert command("report", path, "-o", page, *arguments).exit_code == status
    return page.read_text(encoding="utf-8")


def test_the_page_has_the_results_and_what_it_takes_to_reproduce_them(examples):
    page = report_of(examples / "iris_svm.yaml", "--set", "learn.tolerance=0.0002")
    digest = hashlib.sha256((examples / "data" / "iris.csv").read_bytes()).hexdigest()
    for expected in ("42 of 45 correct", digest, version("numpy"), "0.0002", "data/iris.csv"):
        assert expected in page
    assert page.count('<a href="#node-') == 7
    assert str(examples) not in page


def test_the_page_holds_its_plots_and_needs_nothing_else(examples):
    (examples / "w.yaml").write_text(SEARCH)
    page = report_of(examples / "w.yaml", "--set", "folds.folds=2")
    addresses = re.findall(r'(?:src|href)="([^"]*)"', page)
    assert {address[:5] for address in addresses} == {"#node", "data:"}


def test_users_text_stays_text(examples):
    markup = "<script>alert(1)</script>"
    data = examples / "data" / "iris.csv"
    data.write_text(data.read_text().replace("setosa", markup))
    note = f"annotations: [{{text: '{markup}', color: '\"><script>'}}]\nvariables:"
    page = report_of(edited_iris(examples, ("SVM on the iris data", markup), ("variables:", note)))
    assert "<script" not in page
    assert page.count("&lt;script&gt;alert(1)") > 4


def test_a_failed_run_still_gets_its_page(examples):
    page = report_of(examples / "iris_svm.yaml", "--set", "split.rows=1", status=1)
    assert "Error in learn." in page
    assert "has a single class" in page


def test_a_composed_kernel_shows_no_blank_settings(examples):
    kernel = "learn.kernel={type: sum, parts: [linear, rbf]}"
    page = report_of(examples / "iris_svm.yaml", "--set", kernel)
    assert "parts: [{type: linear}, {type: rbf}]" in page


def test_a_view_that_fails_costs_only_its_picture(examples, monkeypatch):
    broken = {"plot": View("Broken.", lambda figure, scene: 1 / 0)}
    monkeypatch.setattr(node_class("scorer"), "views", broken)
    page = report_of(examples / "iris_svm.yaml")
    assert "Drawing failed with ZeroDivisionError" in page
    assert "42 of 45 correct" in page


@pytest.mark.parametrize("start", [None, (0, 0)], ids=["no positions", "one position"])
@pytest.mark.parametrize("shape", ["chain", "fan", "both"])
def test_more_nodes_than_the_recursion_limit_are_laid_out(start, shape):
    nodes = {"0": NodeEntry("csv_reader", position=start)}
    for number in range(1, 1100):
        sources = {"chain": [number - 1], "fan": [0], "both": [number - 1, 0]}[shape]
        links = {port: Link(str(n)) for port, n in zip(("first", "second"), sources, strict=False)}
        nodes[str(number)] = NodeEntry("concatenate", inputs=links)
    places = [node["centre"] for node in picture_of(Workflow(nodes=nodes), {}).nodes]
    assert len(set(places)) == 1100
    assert len({x for x, _ in places}) == (2 if shape == "fan" else 1100)
