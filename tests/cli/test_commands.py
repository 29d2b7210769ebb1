import json
import zipfile

import pandas as pd
import pytest

from kernelflow.registry import node_types
from tests.support import IRIS_WORKFLOW, command, edited_iris


def strict_json(text):
    return json.loads(text, parse_constant=pytest.fail)


def test_run_prints_the_score_and_the_confusion_matrix():
    done = command("run", IRIS_WORKFLOW)
    assert done.exit_code == 0
    assert "42 of 45" in done.stdout
    assert [line.split() for line in done.stdout.splitlines()[-3:]] == [
        ["setosa", "15", "0", "0"],
        ["versicolor", "0", "13", "2"],
        ["virginica", "0", "1", "14"],
    ]
    assert "warning" not in done.stderr


def test_json_is_all_that_standard_output_gets():
    kernel = "learn.kernel={type: polynomial, power: 1, bias: 1, gamma: 1}"
    found = strict_json(command("run", IRIS_WORKFLOW, "--json", "--set", kernel).stdout)
    score = found["nodes"]["score"]
    assert found["ok"]
    assert set(score) == {"type", "state", "seconds", "warnings", "error", "metrics"}
    assert (score["state"], score["error"], score["metrics"]["correct"]) == ("executed", None, 38)


def test_an_undefined_figure_is_null():
    one_test_row = ["--set", "split.rows=149", "--set", "split.sampling=first"]
    found = strict_json(command("run", IRIS_WORKFLOW, "--json", *one_test_row).stdout)
    assert found["nodes"]["score"]["metrics"]["cohens_kappa"] is None


@pytest.mark.parametrize(
    ("table", "node", "words"),
    [
        (None, "read", "does not exist"),
        ("", "read", "is empty"),
        ("a,species\n", "split", "has no rows"),
        ("a,species\n1,x\n2,x\n3,x\n", "learn", "single class, 'x'"),
    ],
)
def test_a_failed_node_gives_status_1_and_one_message(tmp_path, table, node, words):
    if table is not None:
        (tmp_path / "t.csv").write_text(table)
    done = command("run", IRIS_WORKFLOW, "--json", "--set", f"read.path={tmp_path / 't.csv'}")
    found = strict_json(done.stdout)
    assert (done.exit_code, found["ok"], found["nodes"]["score"]["state"]) == (1, False, "skipped")
    assert words in found["nodes"][node]["error"]
    assert done.stderr.count("error:") == 1
    assert "Traceback" not in done.stderr


def test_debug_adds_the_traceback():
    assert "Traceback" in command("run", IRIS_WORKFLOW, "--set", "split.rows=0", "--debug").stderr


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "absent.yaml"], "absent.yaml: Cannot open"),
        (["run", IRIS_WORKFLOW, "--set", "penalty"], "--set takes"),
        (["run", IRIS_WORKFLOW, "--set", "learn.kernel={"], "not valid YAML"),
        (["run", IRIS_WORKFLOW, "--export", "predict.tabel=x.csv"], "Did you mean 'table'"),
        (["run", IRIS_WORKFLOW, "--export", "predict=x.doc"], "'.csv'"),
        (["run", IRIS_WORKFLOW, "--export", "learn=x.csv"], "'.kfmodel'"),
        (["inspect", IRIS_WORKFLOW, "lern"], "Did you mean 'learn'"),
        (["validate", IRIS_WORKFLOW, "--set", "read.path=absent.csv"], "does not exist"),
        (["run", IRIS_WORKFLOW, "--set", "read.path=run #2.csv"], "drop all from '#' on"),
        (["run", "churn.knwf"], "Convert it first"),
        (["schema", "-o", IRIS_WORKFLOW], "End the name"),
        (["nodes", "svm"], "Unknown node type"),
    ],
)
def test_an_invalid_call_gives_status_2(arguments, words):
    done = command(*arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert words in done.stderr


def test_an_invalid_workflow_still_gives_json(examples):
    done = command("run", edited_iris(examples, ("scorer", "scor")), "--json")
    assert (done.exit_code, strict_json(done.stdout)["ok"]) == (2, False)


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("out.csv", pd.read_csv),
        ("out.csv.gz", pd.read_csv),
        ("out.tsv", pd.read_table),
        ("out.parquet", pd.read_parquet),
        ("out.xlsx", lambda path: pd.read_excel(path, engine="calamine")),
    ],
)
def test_export_writes_a_tables_own_columns(name, read, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("run", IRIS_WORKFLOW, "--export", f"predict.table={name}").exit_code == 0
    frame = read(tmp_path / name)
    assert frame.shape == (45, 6)
    assert (frame["species"] == frame["Prediction (species)"]).sum() == 42


def test_export_spares_the_workflows_input(examples):
    done = command(
        "run", examples / "iris_svm.yaml", "--export", f"predict={examples}/data/iris.csv"
    )
    assert done.exit_code == 2
    assert "is read by 'read'" in done.stderr


def test_text_stays_text_in_the_terminal_and_in_a_spreadsheet(tmp_path):
    (tmp_path / "t.csv").write_text("=a,[red]b\n1,=1+1\n2,{=2}\n3,\x1b[31mx\n")
    (tmp_path / "w.yaml").write_text("nodes: {read: {type: csv_reader, settings: {path: t.csv}}}")
    shown = command("inspect", tmp_path / "w.yaml", "read").stdout
    assert "[red]b" in shown
    assert "\\x1b[31mx" in shown
    command("run", tmp_path / "w.yaml", "--export", f"read={tmp_path / 'out.xlsx'}")
    with zipfile.ZipFile(tmp_path / "out.xlsx") as book:
        assert b"<f" not in book.read("xl/worksheets/sheet1.xml")
        assert b"=1+1" in book.read("xl/sharedStrings.xml")


def test_inspect_runs_just_what_the_output_needs(examples):
    done = command("inspect", edited_iris(examples, ("scorer", "unknown")), "split.test")
    assert done.exit_code == 0
    assert "split.test: 45 rows, 5 columns" in done.stdout
    assert [line.split()[0] for line in done.stderr.splitlines()] == ["read", "split"]


def test_inspect_shows_a_model():
    assert "RBF, sigma 0.5, gamma 2" in command("inspect", IRIS_WORKFLOW, "learn").stdout


def test_validate_executes_nothing(examples):
    assert command("validate", examples / "iris_use_model.yaml").exit_code == 0
    assert not (examples / "output").exists()


def test_nodes_lists_every_type_and_documents_one():
    assert set(node_types()) <= set(command("nodes").stdout.split())
    assert "fraction: number (default: 0.7)" in command("nodes", "partitioner").stdout


def test_examples_are_copied_but_never_over_a_changed_file(tmp_path):
    assert "iris_svm.yaml" in command("examples").stdout
    assert command("examples", tmp_path).exit_code == 0
    assert command("examples", tmp_path).exit_code == 0
    (tmp_path / "iris_svm.yaml").write_text("mine")
    assert command("examples", tmp_path).exit_code == 2
    assert (tmp_path / "iris_svm.yaml").read_text() == "mine"
