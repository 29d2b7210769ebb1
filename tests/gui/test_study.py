"""A whole study, built on the canvas: from a raw file to one model file, and on to new rows."""

import pandas as pd
from PyQt6.QtTest import QTest

from kernelflow.diagram.wires import Diagram
from kernelflow.editing import edits
from kernelflow.workflow_file import parse_workflow
from kernelflow_gui.document.status import Light
from tests.gui.user import LEFT, SHIFT, press, tick, type_into

TYPED = """
nodes:
  read: {type: csv_reader, settings: {path: data/penguins.csv}}
  fill:
    type: missing_value
    inputs: {table: read}
    settings: {numbers: median, text: most_frequent, exclude: [species]}
  encode:
    type: one_to_many
    inputs: {table: fill}
    settings: {columns: [island, sex], remove_originals: true}
  scale: {type: normalizer, inputs: {table: encode}}
  svm: {type: svm_learner, inputs: {table: scale}, settings: {target: species}}
  tuned:
    type: tuner
    inputs: {model: svm}
    settings:
      ranges: {svm.overlap_penalty: {from: 0.25, to: 256, steps: 6, scale: log}}
      folds: 2
  compare: {type: test_and_score, inputs: {models: [svm, tuned]}, settings: {folds: 2}}
  save: {type: model_writer, inputs: {model: compare.model}, settings: {path: best.kfmodel}}
"""


def add(user, word):
    user.view.setFocus()
    user.enter(word, after="Ctrl+.")
    user.settle()


def tick_columns(user, setting, *names):
    editor = user.setting(setting)
    QTest.mouseClick(editor.dropdown, LEFT)
    for name in (*names, ""):
        QTest.keyClicks(editor.checklist.search, name + "\r")
        user.settle()
    user.activate()


def tune_the_penalty(dialog):
    penalty = dialog.rows["svm_learner.overlap_penalty"]
    tick(dialog.rows["svm_learner.kernel.gamma"].used)
    for field, text in ((penalty.low, "0.25"), (penalty.high, "256"), (penalty.steps, "6")):
        type_into(field, text)
    add_with_two_random_folds(dialog)


def add_with_two_random_folds(dialog):
    tick(dialog.stratified)
    type_into(dialog.folds, "2")
    press(dialog, "Add")


def build(user, folder):
    user.click_button("New workflow")
    user.drop_file(folder / "data/penguins.csv", (-300, -80))
    add(user, "missing")
    user.choose(user.setting("numbers").dropdown, "Median")
    user.choose(user.setting("text").dropdown, "Most frequent")
    tick_columns(user, "exclude", "species")
    add(user, "one-hot")
    tick_columns(user, "columns", "island", "sex")
    tick(user.setting("remove_originals").box)
    add(user, "scale")
    add(user, "svm")
    user.type_in(user.setting("target").input, "species")
    user.settle()
    user.in_dialog("Ctrl+U", tune_the_penalty)
    user.settle()
    user.click("svm_learner", SHIFT)
    user.in_dialog("Ctrl+E", add_with_two_random_folds)
    add(user, "model writer")
    user.type_in(user.setting("path").input, "best.kfmodel")
    with user.answering("study.yaml"):
        user.press("Ctrl+S")


def meaning(workflow):
    settings = {name: (entry.type, entry.settings) for name, entry in workflow.nodes.items()}
    return settings, Diagram(workflow).wires


def test_one_model_file_from_the_canvas_predicts_raw_rows(user, tmp_path):
    build(user, tmp_path)
    typed = parse_workflow(TYPED)
    built = edits.rename_nodes(
        user.workflow, dict(zip(user.workflow.nodes, typed.nodes, strict=True))
    )
    assert meaning(built) == meaning(typed)
    assert "models: [svm_learner, tuner]" in user.text
    user.execute_all()
    assert user.lights(Light.DONE) == set(user.workflow.nodes)

    penguins = pd.read_csv(tmp_path / "data/penguins.csv")
    penguins[penguins.columns[:0:-1]].to_csv(tmp_path / "new.csv", index=False)
    user.press("Ctrl+N")
    user.drop_files([tmp_path / "best.kfmodel", tmp_path / "new.csv"], (-300, -80))
    add(user, "predict")
    user.execute_all()
    assert user.status("predictor").trouble == ""
    predicted = user.window.bench.outputs.page.browser.grid.cells.table.to_pandas()
    assert (predicted["Prediction (species)"] == penguins["species"]).mean() > 0.98
    assert predicted["body_mass_g"].max() == 6300
