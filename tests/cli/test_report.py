import hashlib
import html
import re
from importlib.metadata import version

import pytest

import kernelflow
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


STUDY = """
format: 1
nodes:
  read: {type: csv_reader, settings: {path: data/penguins.csv}}
  fill: {type: missing_value, inputs: {table: read}, settings: {numbers: median}}
  scale: {type: normalizer, inputs: {table: fill}}
  weak: {type: svm_learner, inputs: {table: scale}, settings: {target: species, overlap_penalty: 0.001}}
  svm: {type: svm_learner, label: Ours, inputs: {table: scale}, settings: {target: species}}
  tuned: {type: tuner, inputs: {model: svm}, settings: {ranges: {svm.overlap_penalty: [0.002, 7]}, folds: 2}}
  compare: {type: test_and_score, inputs: {models: [weak, tuned]}, settings: {folds: 2}}
  save: {type: model_writer, inputs: {model: compare.model}, settings: {path: best.kfmodel}}
"""  # noqa: E501


def opening_of(page):
    """The words before the workflow's picture."""
    body = page[page.index("<body>") : page.index("<h2>Workflow")]
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def test_it_opens_with_the_data_the_models_the_leaderboard_and_the_chosen_one(examples):
    (examples / "w.yaml").write_text(STUDY)
    opening = opening_of(report_of(examples / "w.yaml"))
    expected = [
        "data/penguins.csv 344 rows of 8 columns; 11 rows with missing cells",
        "To predict: species 152 Adelie (44.2%), 124 Gentoo (36.0%), 68 Chinstrap (19.8%)",
        "weak SVM Learner svm Ours (SVM Learner) tuned Tuner on 'svm'",
        "Best 'tuned'",
        "Leaderboard",
        "Chosen model: Ours",
        "Missing Value (fill) → Normalizer (scale)",
        "Saved as best.kfmodel",
        "overlap_penalty 7.0",
    ]
    places = [opening.index(words) for words in expected]
    assert places == sorted(places)
    result = kernelflow.load(examples / "w.yaml").run()
    warnings = [warning for node in result.values() for warning in node.warnings]
    assert warnings
    assert all(warning in opening for warning in warnings)


def test_a_lone_learner_is_the_chosen_one_but_none_of_several(examples):
    opening = opening_of(report_of(examples / "iris_svm.yaml"))
    assert "Chosen model" in opening
    assert "No node gave a warning." in opening
    (examples / "w.yaml").write_text(STUDY[: STUDY.index("  tuned:")])
    assert "Chosen model" not in opening_of(report_of(examples / "w.yaml"))


def test_no_model_is_chosen_for_being_the_one_that_did_not_fail(examples):
    (examples / "w.yaml").write_text(STUDY)
    page = report_of(examples / "w.yaml", "--set", "compare.folds=9999", status=1)
    assert "Chosen model" not in opening_of(page)
