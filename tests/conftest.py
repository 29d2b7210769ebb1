import gc
import shutil
import sys
from collections import Counter

import pytest
from hypothesis import settings

from kernelflow import registry
from kernelflow.running import units
from tests.support import WORKFLOWS, blocks

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

LONG_FILES = ("test_install.py", "test_workflows.py", "test_cluster.py", "test_docs.py")


def pytest_collection_modifyitems(items):
    # The long files go first, so that no process is left alone with one at the end.
    items.sort(key=lambda item: item.path.name not in LONG_FILES)
    # What has been imported stays, so that searching it for garbage would only cost time.
    gc.freeze()


@pytest.fixture
def examples(tmp_path):
    """A copy of the shipped workflows and their data that a test may change."""
    return shutil.copytree(
        WORKFLOWS, tmp_path / "examples", ignore=shutil.ignore_patterns("output")
    )


@pytest.fixture
def executions(monkeypatch):
    """How often each node has been executed in this process."""
    counts, execute_step = Counter(), units.execute_step

    def counting(plan, step, *rest):
        counts[step.id] += 1
        return execute_step(plan, step, *rest)

    monkeypatch.setattr(units, "execute_step", counting)
    return counts


@pytest.fixture
def install_package(tmp_path_factory, monkeypatch):
    """A function that installs a module `my_nodes` with these entry points, for this test."""

    def forget():
        sys.modules.pop("my_nodes", None)
        for name in ("installed", "_entry_points", "node_class", "package_of"):
            getattr(registry, name).cache_clear()

    def install(source, entry_points):
        folder = tmp_path_factory.mktemp("site-packages")
        (folder / "my_nodes.py").write_text(source, encoding="utf-8")
        (metadata := folder / "my_nodes-1.0.dist-info").mkdir()
        (metadata / "METADATA").write_text("Name: my-nodes\nVersion: 1.0\n")
        (metadata / "entry_points.txt").write_text(entry_points)
        monkeypatch.syspath_prepend(folder)
        forget()

    yield install
    forget()


@pytest.fixture
def third_party_node(install_package):
    """The manual's node, `clipper`, from a package of its own. A node `broken` cannot be loaded."""
    nodes = "[kernelflow.nodes]\nclipper = my_nodes:Clipper\nbroken = my_nodes:Absent\n"
    install_package(blocks("docs/extending.md", "python")[0], nodes)
