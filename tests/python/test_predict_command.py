"""`kernelflow predict`, against the Predictor on the whole table."""

import numpy as np
import pandas as pd
import pytest

from kernelflow.model_file import read_model
from kernelflow_nodes.files import csv_reader, parquet_reader
from kernelflow_nodes.files.reading import source
from tests.modelling.studies import ran
from tests.support import command, data, run_node

NEW = data("penguins").drop(columns="species")
PREDICTION = "Prediction (species)"
WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False, sep=";", decimal=","),
    "csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "xlsx": lambda frame, path: frame.to_excel(path, index=False),
    "jsonl": lambda frame, path: frame.to_json(path, orient="records", lines=True),
}
READERS = {
    "csv": pd.read_csv,
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="calamine"),
}


@pytest.fixture(autouse=True)
def small_parts(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(source, "_BATCH_CELLS", 0)
    monkeypatch.setattr(source, "_BATCH_ROWS", 30)
    for reader in (csv_reader, parquet_reader):
        monkeypatch.setattr(reader, "PART_CELLS", 500)


def predicted(model_file, source, target="out.csv", *options):
    done = command("predict", model_file, source, "-o", target, *options)
    assert done.exit_code == 0, done.output
    return READERS[target.partition(".")[2]](target), done.stderr


@pytest.mark.parametrize(
    ("given", "written"),
    [("csv", "parquet"), ("csv.gz", "csv"), ("parquet", "csv"), ("xlsx", "csv"), ("jsonl", "xlsx")],
)
def test_the_parts_add_up_to_the_predictors_table(model_file, given, written):
    WRITERS[given](NEW, f"new.{given}")
    found, said = predicted(model_file, f"new.{given}", f"out.{written}", "--decision-values")
    settings = {"decision_values": True}
    expected = run_node("predictor", settings, model=read_model(model_file), table=NEW).table
    pd.testing.assert_frame_equal(found, expected, check_dtype=False)
    assert not said


def test_a_title_a_footer_and_types_that_show_only_late(model_file, tmp_path):
    late = NEW.index > 300
    rows = NEW.assign(note=np.where(late, "seen", ""), share=np.where(late, "0.5", "1"))
    text = rows.to_csv(index=False)
    (tmp_path / "new.csv").write_text(f"Penguins of 2009\n\n{text}\nSource: Palmer Station\n")
    found, said = predicted(model_file, "new.csv", "out.parquet")
    assert (len(found), found["share"].sum(), found["note"].count()) == (344, 322.5, 43)
    assert said.count("Palmer Station") == 1


def test_a_pattern_and_the_readers_settings(model_file):
    for name, rows in {"a": NEW[:100], "b": NEW[100:].iloc[:, ::-1]}.items():
        rows.to_csv(f"new_{name}.csv", index=False)
    found, _ = predicted(model_file, "new_*.csv", "out.csv", "--set", "file_column=file")
    assert found["file"].value_counts().to_dict() == {"new_a.csv": 100, "new_b.csv": 244}
    pd.testing.assert_frame_equal(found[list(NEW)], NEW)


def test_a_warning_of_every_part_is_given_once(model_file):
    NEW.assign(island="Atlantis").to_csv("new.csv", index=False)
    _, said = predicted(model_file, "new.csv")
    assert said.count("Atlantis") == 1
    assert "Later rows got" in said


def test_the_model_tells_which_columns_are_text_and_dates(tmp_path):
    days = pd.date_range("2024-01-01", periods=40)
    rows = pd.DataFrame(
        {"rooms": ["1", "2", "3", "4+"] * 10, "day": days, "price": days.month * 1.0}
    )
    nodes = {
        "parts": ("date_parts", "read", {"columns": ["day"], "parts": ["month"]}),
        "learn": ("linear_regression_learner", "parts", {"target": "price"}),
        "whole": ("pipeline", {"model": "learn"}),
        "save": ("model_writer", {"model": "whole"}, {"path": "m.kfmodel"}),
    }
    ran(tmp_path, nodes, read=rows)
    (tmp_path / "new.csv").write_text("rooms,day\n2,2024-05-30\n3,2024-07-01\n")
    assert predicted("m.kfmodel", "new.csv")[0].iloc[:, -1].tolist() == pytest.approx([5, 7])


def test_a_late_fault_names_its_line_and_leaves_the_old_file(model_file, tmp_path):
    NEW.astype({"year": "str"}).assign(
        year=lambda rows: rows["year"].mask(rows.index == 330, "soon")
    ).to_csv("new.csv", index=False)
    (tmp_path / "out.csv").write_text("old")
    done = command("predict", model_file, "new.csv", "-o", "out.csv")
    assert done.exit_code == 1
    assert "line 332 of the data has 'soon'" in done.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"new.csv", "out.csv"}
    assert (tmp_path / "out.csv").read_text() == "old"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["few.csv", "-o", "out.csv"], "lacks the model's features"),
        (["few.csv", "-o", "few.csv"], "Choose another file"),
        (["few.csv", "-o", "out.txt"], "cannot be written as out.txt"),
        (["fev.csv", "-o", "out.csv"], "Did you mean 'few.csv'"),
        (["few.csv", "-o", "out.csv", "--set", "delimeter=;"], "Did you mean 'delimiter'"),
    ],
)
def test_a_wrong_call_is_named(model_file, arguments, words):
    NEW[["island", "sex", "year"]].to_csv("few.csv", index=False)
    done = command("predict", model_file, *arguments)
    assert done.exit_code == 2
    assert words in done.stderr
