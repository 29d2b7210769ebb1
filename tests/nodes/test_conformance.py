"""What every registered node must do. A new node needs only a place in an `every_*.yaml`."""

import copy
import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kernelflow.caching.cache import Cache
from kernelflow.caching.disk_cache import DiskCache
from kernelflow.components.nodes import Component
from kernelflow.extend import (
    ColumnOf,
    Context,
    Learner,
    Model,
    NodeError,
    PredictiveModel,
    Schema,
    Table,
)
from kernelflow.model_file import read_model, write_model
from kernelflow.node.loops import LoopEnd, LoopStart
from kernelflow.node.reference import help_text, summary_line
from kernelflow.node.script import Script
from kernelflow.planning.planner import make_plan
from kernelflow.registry import node_class, node_types
from kernelflow.running.execution import inputs_of, run_node
from kernelflow.running.replaying import PlannedStudy
from kernelflow.running.runner import run_plan
from kernelflow.running.scenes import scene_of
from kernelflow.settings.description import describe_settings
from kernelflow.views.view import render_view
from kernelflow.workflow_file import read_workflow
from kernelflow.yaml_text.reading import read_yaml
from kernelflow.yaml_text.writing import write_inline
from tests.support import WORKFLOWS

pytestmark = pytest.mark.parametrize("type_name", node_types())


@pytest.fixture(scope="module")
def whole_runs(tmp_path_factory):
    """Each workflow's plan, its results, and the results of a second run from scratch."""
    folder = shutil.copytree(WORKFLOWS, tmp_path_factory.mktemp("conformance") / "workflows")
    for name in ("exchange", "files"):
        shutil.copytree(Path(__file__).parent / name, folder / name)
    runs = []
    for path in sorted(Path(__file__).parent.glob("every_*.yaml")):
        plan = make_plan(read_workflow(Path(shutil.copy(path, folder))))
        plan = plan.runnable(allow_scripts=True)
        runs.append((plan, run_plan(plan), run_plan(plan)))
        assert runs[-1][1].ok, runs[-1][1]
    return runs


@pytest.fixture
def uses(whole_runs, type_name):
    """Each step of this type, with its inputs and its result."""
    found = [
        (step, inputs_of(plan, step, result), result[step.id])
        for plan, result, _ in whole_runs
        for step in plan.steps.values()
        if step.type == type_name
    ]
    assert found, f"Add a {type_name} to every_node.yaml"
    return found


def assert_same(first, second):
    assert first.keys() == second.keys()
    for port, payload in first.items():
        assert payload.spec == second[port].spec
        if isinstance(payload, Table):
            # How long a fit took is the one figure that cannot repeat.
            frames = (
                one.to_pandas().drop(columns="seconds", errors="ignore")
                for one in (payload, second[port])
            )
            pd.testing.assert_frame_equal(*frames, check_exact=True)
        else:
            np.testing.assert_equal(plain(payload), plain(second[port]))


def plain(value):
    """A model's state, and that of each model in it."""
    if isinstance(value, Model):
        return {name: plain(part) for name, part in value.to_state().items()}
    return list(map(plain, value)) if isinstance(value, tuple) else value


def test_the_configured_spec_is_the_real_one(uses):
    for step, _, result in uses:
        for port, configured in step.output_specs.items():
            real = result.outputs[port].spec
            if isinstance(configured, Schema) and not configured.complete:
                assert [column for column in real if column.name in configured] == list(configured)
            else:
                assert configured in (real, None)


def test_inputs_are_untouched(uses, whole_runs):
    for step, inputs, _ in uses:
        before = copy.deepcopy(inputs)
        if step.chains:
            plan, results, _ = next(run for run in whole_runs if run[0].steps.get(step.id) is step)
            study = PlannedStudy(plan, step, results, Cache())
            rows = copy.deepcopy(study.rows)
            step.node.execute(Context(), study=study)
            assert_same(inputs | {"rows": study.rows}, before | {"rows": rows})
            continue
        of_loops = {"metrics": {"accuracy": 1}} if getattr(step.node, "judges", None) else {}
        if isinstance(step.node, LoopStart):
            of_loops["iteration"] = step.node.iterations(Context(), **inputs)[0]
        of_scripts = {"folder": Path.cwd()} if isinstance(step.node, Script) else {}
        step.node.execute(Context(), **inputs, **of_loops, **of_scripts)
        assert_same(inputs, before)


def test_a_vector_column_is_carried_along_or_refused_in_words(uses):
    """Replayers, loops and scripts need more than inputs: see test_vectors.py."""
    step, inputs, _ = uses[0]
    if step.chains or isinstance(step.node, LoopStart | LoopEnd | Script | Component):
        return
    given = {port: with_vectors(one) for port, one in inputs.items() if isinstance(one, Table)}
    try:
        outputs = run_node(step.node, Context(), inputs | given) if given else {}
    except NodeError as error:
        refusal = str(error)
    else:
        refusal = None
        for payload in outputs.values():
            if isinstance(payload, Table) and "bag" in payload.schema:
                assert payload.schema["bag"].type == "vector"
            # No model may be the one that it would be without the column.
            if isinstance(payload, PredictiveModel) and isinstance(step.node, Learner):
                assert "bag" in payload.spec.features or not takes_any_feature(step.node, payload)
    assert refusal is None or ("'bag'" in refusal and "vectors" in refusal)


def takes_any_feature(learner, model):
    return learner.features is None and any(one.type == "number" for one in model.spec.columns)


def test_a_vector_column_in_any_setting_is_taken_or_refused_in_words(uses):
    step, inputs, _ = uses[0]
    given = {port: with_vectors(one) for port, one in inputs.items() if isinstance(one, Table)}
    for name, setting in describe_settings(type(step.node)).items():
        if (hint := setting.hint(ColumnOf)) and hint.port in given and setting.kind != "other":
            node = step.node.model_copy(
                update={name: "bag" if setting.kind == "column" else ("bag",)}
            )
            if "vector" in hint.allowed:
                with suppress(NodeError):
                    run_node(node, Context(), inputs | given)
            else:
                with pytest.raises(NodeError, match="'bag' holds vectors"):
                    run_node(node, Context(), inputs | given)


def with_vectors(table):
    cells = [{"one": 1 + n % 3, f"word {n % 5}": 0.5} for n in range(len(table))]
    return table.with_columns({"bag": pd.array(cells, "vector")})


def test_results_repeat(whole_runs, type_name):
    for _, first, second in whole_runs:
        for one, other in zip(first.values(), second.values(), strict=True):
            if one.type == type_name:
                assert_same(one.outputs, other.outputs)
                np.testing.assert_equal(
                    (one.metrics, one.warnings), (other.metrics, other.warnings)
                )


def test_results_survive_the_disk_cache(uses, tmp_path):
    disk = DiskCache(tmp_path)
    for step, _, result in uses:
        disk.save(step.key, result.product)
        assert disk.complaint is None
        assert_same(disk.load(step.key).outputs, result.outputs)
        np.testing.assert_equal(disk.load(step.key).metrics, result.metrics)


def test_views_draw(whole_runs, type_name):
    for plan, result, _ in whole_runs:
        for step in [step for step in plan.steps.values() if step.type == type_name]:
            for view in step.node.views.values():
                assert b"<svg" in render_view(view, scene_of(plan, step.id, result), ".svg")


def test_settings_survive_yaml(uses):
    for step, _, _ in uses:
        written = write_inline(step.node.model_dump(mode="json", exclude_unset=True))
        assert type(step.node).model_validate(read_yaml(written)) == step.node


def test_outputs_and_metrics_are_the_declared_ones(uses):
    for step, _, result in uses:
        assert result.outputs.keys() == step.node.outputs.keys()
        # A search also gives its best values, under the names of their settings.
        assert {name for name in result.metrics if "." not in name} <= step.node.metrics.keys()
        for payload in result.outputs.values():
            if isinstance(payload, Table):
                index = payload.to_pandas().index
                assert index.is_unique
                assert index.dtype == np.int64


def test_models_describe_themselves_and_survive_a_file(uses, tmp_path):
    for _, _, result in uses:
        for model in [payload for payload in result.outputs.values() if isinstance(payload, Model)]:
            write_model(model, tmp_path / "model")
            loaded = read_model(tmp_path / "model")
            assert_same({"model": loaded}, {"model": model})
            assert loaded.describe().headline == model.describe().headline


def test_it_is_documented(type_name):
    # They share the inspector's tabs, and the names of `--export`.
    assert not node_class(type_name).views.keys() & node_class(type_name).outputs
    node = node_class(type_name)
    assert summary_line(node).endswith(".")
    assert len(help_text(node)) > len(summary_line(node))
    assert node.info.keywords
    assert all(port.description for port in (*node.inputs.values(), *node.outputs.values()))
    settings = list(describe_settings(node).values())
    for variant in [variant for setting in settings for variant in setting.variants.values()]:
        assert help_text(variant)
        settings += describe_settings(variant).values()
    assert all(setting.description for setting in settings)
