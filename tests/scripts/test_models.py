"""A model never holds a script, and never hides that it needs one."""

import json

import pytest

import kernelflow
from kernelflow.errors import NodeError
from tests.scripts.scripting import node, script, write
from tests.support import blocks, command, data, rewrite

REPLAYERS = {
    "pipeline": "model",
    "tuner": "model",
    "threshold": "model",
    "test_and_score": "models",
}


def problems(folder, kind, rows="read", **start):
    path = write(
        folder,
        own=script("output = table", rows),
        scale=node("normalizer", {"table": "own"}),
        learn=node("svm_learner", {"table": "scale"}),
        again=node(kind, {REPLAYERS[kind]: "learn", **start}),
    )
    return [(one.node, one.message) for one in kernelflow.load(path).validate()]


@pytest.mark.parametrize("kind", REPLAYERS)
def test_a_chain_through_a_script_is_refused_before_the_run(tmp_path, kind):
    for start in ({}, {"table": "read"}):
        ((name, message),) = problems(tmp_path, kind, **start)
        assert name == "again"
        assert "through the script 'own'" in message
        assert "opening a model file must run no code" in message
        assert "connect 'own' to the input 'table'" in message
    assert problems(tmp_path, kind, table="own") == []
    assert problems(tmp_path, kind, rows=None) == []


def test_a_model_after_a_script_is_not_saved_or_used_as_if_it_took_raw_rows(tmp_path):
    path = write(
        tmp_path,
        early=node("normalizer", {"table": "read"}),
        own=script(
            "output = table.sort_values('petal_length')\noutput['sepal_width'] *= 2", "early"
        ),
        split=node("partitioner", {"table": "own"}),
        learn=node("svm_learner", {"table": "split"}),
        bundle=node("pipeline", {"model": "learn"}),
        save=node("model_writer", {"model": "bundle"}, path="m.kfmodel"),
        pmml=node("pmml_writer", {"model": "learn"}, path="m.pmml"),
        right=node("predictor", {"model": "bundle", "table": "split.test"}),
        wrong=node("predictor", {"model": "bundle", "table": "early"}),
        score=node("scorer", {"table": "right"}),
    )
    export = f"learn={tmp_path / 'e.kfmodel'}"
    done = command("run", path, "--allow-scripts", "--json", "--export", export)
    said = {
        name: " ".join(one["warnings"]) for name, one in json.loads(done.stdout)["nodes"].items()
    }
    unsaved = "The model needs 'sepal_width' as a script made it"
    assert unsaved in said["save"]
    assert unsaved in said["pmml"]
    assert f"e.kfmodel: {unsaved}" in done.stderr
    assert said["right"] == ""
    assert "A script made the training rows' values of 'sepal_width'" in said["wrong"]
    assert "Leakage: 'early' saw 45 of the 45" in said["score"]
    assert b"sort_values" not in (tmp_path / "m.kfmodel").read_bytes()
    with pytest.warns(UserWarning, match="script|normaliz") as warned:
        kernelflow.load_model(tmp_path / "m.kfmodel").predict(data("iris"))
    assert any("A script made" in str(one.message) for one in warned)


def test_a_crafted_model_file_cannot_name_a_script_as_a_step(tmp_path):
    def craft(content):
        manifest = json.loads(content)
        settings = {"code": f"open({str(tmp_path / 'mark')!r}, 'w')"}
        manifest["parts"]["steps"][0]["state"] |= {
            "node_type": "python_script",
            "settings": settings,
        }
        return json.dumps(manifest)

    path = write(
        tmp_path,
        fewer=node("column_filter", {"table": "read"}, exclude=["sepal_width"]),
        learn=node("svm_learner", {"table": "fewer"}),
        bundle=node("pipeline", {"model": "learn"}),
        save=node("model_writer", {"model": "bundle"}, path="m.kfmodel"),
    )
    assert kernelflow.load(path).run().ok
    rewrite(tmp_path / "m.kfmodel", "model.json", craft)
    with pytest.raises(NodeError, match="a Python Script cannot be a step"):
        kernelflow.load_model(tmp_path / "m.kfmodel")
    assert not (tmp_path / "mark").exists()


def test_the_manuals_examples_run(examples, monkeypatch, capsys):
    monkeypatch.chdir(examples)
    (examples / "heavy.yaml").write_text(blocks("docs/scripts.md", "yaml")[0])
    birds = data("penguins").dropna()
    done = command(*blocks("docs/scripts.md", "sh")[0].split()[1:])
    assert done.exit_code == 0
    assert f"heavy | {(birds.body_mass_g > 3500).sum()} of 344 birds" in done.stderr
    code = blocks("docs/scripts.md", "python")[0]
    exec(code, names := {})
    assert names["result"].ok
    printed = capsys.readouterr().out.strip()
    assert printed == f"{(birds.body_mass_g > 4000).sum()} of 344 birds"
    assert f"# {printed}" in code
