"""Every release's files open, and every program written against it works. Never edit its folder."""

import importlib
import inspect
import json
import zipfile
from importlib.metadata import entry_points
from pathlib import Path

import pytest

import kernelflow
import kernelflow.extend
from kernelflow.model_file import MODEL_GROUP, read_model
from kernelflow.workflow_file import read_workflow, workflow_text
from tests.frozen import record

HERE = Path(__file__).parent
RELEASES = sorted(HERE.glob("release_*"))


def in_releases(pattern):
    found = [
        path.relative_to(HERE) for release in RELEASES for path in sorted(release.glob(pattern))
    ]
    return pytest.mark.parametrize("name", found, ids=Path.as_posix)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def copies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("releases")
    for release in RELEASES:
        record.unpack(release, folder / release.name)
    return folder


@in_releases("**/*.yaml")
def test_a_workflow_opens_whole(copies, name):
    workflow = read_workflow(copies / name)
    assert workflow_text(workflow) == (copies / name).read_text(encoding="utf-8")
    if name.parent.name != "parts":  # A component is valid only as a part of another.
        assert kernelflow.load(copies / name).validate() == []


@pytest.mark.parametrize(
    "path",
    [path for release in RELEASES for path in record.quick_workflows(release)],
    ids=lambda path: path.name,
)
def test_a_workflow_gives_what_it_gave(copies, path):
    now = record.results(copies / path.relative_to(HERE))
    then = recorded(path.parent, "results")
    for key, correction in recorded(HERE, "corrections").get(path.parent.name, {}).items():
        then[key] |= correction["now"]
    keys = [key for key in then if key.startswith(f"{path.name} ")]
    assert keys
    for key in keys:
        if key.endswith("columns"):
            assert set(then[key]) <= set(now[key]), key
            continue
        # A solver stops within its tolerance, at a place that depends on the processor.
        share = 0.01 if key.endswith("metrics") else 1e-6
        for name, value in then[key].items():
            expected = pytest.approx(value, share, 1e-9) if isinstance(value, float) else value
            assert now[key][name] == expected, (key, name)


@in_releases("models/*.kfmodel")
def test_a_model_file_opens(name):
    assert read_model(HERE / name).describe().headline


def test_there_is_a_file_of_each_kind_of_model():
    files = HERE.glob("release_*/models/*.kfmodel")
    kinds = {json.loads(zipfile.Path(file, "model.json").read_bytes())["kind"] for file in files}
    assert kinds == entry_points(group=MODEL_GROUP).names


@pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)
def test_no_option_port_setting_default_or_metric_is_gone(release):
    then, now = recorded(release, "interface"), record.interface()
    del then["python"]
    assert [(name, fact) for name in then for fact in then[name] if fact not in now[name]] == []


PYTHON_NAMES = dict.fromkeys(
    [
        *record.documented_names(),
        *(name for one in RELEASES for name in recorded(one, "interface")["python"]),
    ]
)


@pytest.mark.parametrize("entry", PYTHON_NAMES)
def test_a_name_that_was_ever_documented_is_there_with_its_arguments(entry):
    module, _, written = entry.partition(":")
    dotted, bracket, arguments = written.partition("(")
    name, _, member = dotted.partition(".")
    found = getattr(importlib.import_module(module), name)
    if member and not hasattr(found, member):
        assert member in inspect.get_annotations(found)
    elif member:
        found = getattr(found, member)
    if bracket:
        assert_takes(found, inspect.signature(eval(f"lambda {arguments[:-1]}: 0")))


def assert_takes(function, promised):
    real = [one for one in inspect.signature(function).parameters.values() if one.name != "self"]
    by_name = {one.name: one for one in real}
    for place, one in enumerate(promised.parameters.values()):
        assert one.kind == one.KEYWORD_ONLY or (real[place].name, real[place].kind) == (
            one.name,
            one.kind,
        )
        if one.default is not one.empty and one.default != {}:
            assert by_name[one.name].default == one.default
    added = (one for one in real if one.name not in promised.parameters)
    assert all(one.default is not one.empty for one in added)


@pytest.mark.parametrize(
    "module", [kernelflow, kernelflow.extend], ids=lambda module: module.__name__
)
def test_all_that_is_exported_is_documented_and_nothing_else(module):
    entries = (entry.partition(":") for entry in record.documented_names())
    names = {
        name.replace("(", ".").partition(".")[0]
        for home, _, name in entries
        if home == module.__name__
    }
    assert names == set(module.__all__)
