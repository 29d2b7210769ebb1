"""What tests of every layer need."""

import re
import sys
import textwrap
import zipfile
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from typer.testing import CliRunner

import kernelflow
from kernelflow.cli.app import build_app
from kernelflow.extend import Context, Table
from kernelflow.planning.configuring import configure
from kernelflow.registry import node_class

ROOT = Path(__file__).parents[1]
WORKFLOWS = ROOT / "workflows"
IRIS_WORKFLOW = WORKFLOWS / "iris_svm.yaml"


def data(name):
    return pd.read_csv(WORKFLOWS / "data" / f"{name}.csv")


def blocks(page, language):
    """The code blocks of a page of the manual."""
    text = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def knime_reference(name):
    """Results that KNIME stored. They are other people's files, and so not in this repository."""
    path = ROOT.parent / "shared" / "knime" / name
    if not path.exists():
        pytest.skip(f"KNIME's stored results are not at {path}")
    return path


def run_node(type_name, settings=None, **inputs):
    """Configure and execute one node. Its outputs become attributes, tables as frames."""
    node = node_class(type_name).model_validate(settings or {})
    inputs = {
        port: Table(value) if isinstance(value, pd.DataFrame) else value
        for port, value in inputs.items()
    }
    configure(node, {port: payload.spec for port, payload in inputs.items()})
    context = Context()
    outputs = node.execute(context, **inputs)
    shown = {
        port: payload.to_pandas() if isinstance(payload, Table) else payload
        for port, payload in outputs.items()
    }
    return SimpleNamespace(
        **shown, outputs=outputs, metrics=context.metrics, warnings=" ".join(context.warnings)
    )


def run_yaml(folder, text, overrides=None, **options):
    """Run the workflow `text` as a file in `folder`."""
    return load_yaml(folder, text).run(overrides, **options)


def load_yaml(folder, text, name="w.yaml", **options):
    (folder / name).write_text(textwrap.dedent(text))
    return kernelflow.load(folder / name, **options)


def edited_iris(folder, *replacements):
    """The iris workflow in `folder`, with each (old, new) pair of texts replaced."""
    path = folder / "iris_svm.yaml"
    text = path.read_text()
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new, 1)
    path.write_text(text)
    return path


CROSS_VALIDATION = """\
nodes:
  read: {type: csv_reader, settings: {path: data/iris.csv}}
  folds: {type: x_partitioner, inputs: {table: read}, settings: {folds: 4, sampling: stratified}}
  normalize: {type: normalizer, inputs: {table: folds.train}}
  apply: {type: normalizer_apply, inputs: {model: normalize.model, table: folds.test}}
  learn: {type: svm_learner, inputs: {table: normalize}}
  predict: {type: predictor, inputs: {model: learn, table: apply}}
  pool: {type: x_aggregator, inputs: {table: predict}, settings: {add_fold_id: true}}
"""
SEARCH = (
    CROSS_VALIDATION.replace("{table: read}", "{table: grid}")
    + """\
  grid:
    type: parameter_search_start
    inputs: {table: read}
    settings:
      ranges:
        learn.kernel.gamma: [0.01, 1, 300]
        learn.overlap_penalty: {from: 0.01, to: 100, steps: 3, scale: log}
  search: {type: parameter_search_end, inputs: {scores: pool}}
"""
)


def rewrite(path, name, change):
    """Change one entry of a zip file."""
    with zipfile.ZipFile(path) as archive:
        entries = {entry: archive.read(entry) for entry in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for entry, content in entries.items():
            archive.writestr(entry, change(content) if entry == name else content)


def command(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


@contextmanager
def memory_cap(megabytes=500):
    """Let this process take only so much more memory. Past that, Linux refuses to allocate."""
    if sys.platform != "linux":
        yield
        return
    import resource

    held = int(re.search(r"VmData:\s+(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    before = resource.getrlimit(resource.RLIMIT_DATA)
    resource.setrlimit(resource.RLIMIT_DATA, (held + megabytes * 2**20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_DATA, before)


@contextmanager
def full_disk():
    """The system lets no file grow past 200 bytes, whichever library writes it."""
    resource = pytest.importorskip("resource", reason="Windows cannot limit the size of files")
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a cut-off .pyc.
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)
