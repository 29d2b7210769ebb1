import threading

import pandas as pd
import pytest

import kernelflow
from kernelflow.caching.cache import Cache
from kernelflow.caching.disk_cache import DiskCache
from kernelflow.caching.product import Product
from kernelflow.extend import Table
from kernelflow.planning.planner import make_plan
from kernelflow.running.runner import run_plan
from kernelflow.workflow_file import parse_workflow, read_workflow
from tests.support import IRIS_WORKFLOW, SEARCH, load_yaml


def test_a_rerun_executes_nothing_and_gives_the_same(examples, executions):
    first = load_yaml(examples, SEARCH, cache=examples / "cache").run()
    executions.clear()
    again = load_yaml(examples, SEARCH, cache=examples / "cache").run()
    assert not executions
    for name, result in first.items():
        assert (again[name].metrics, again[name].warnings) == (result.metrics, result.warnings)


def test_an_interrupted_search_resumes(examples, executions):
    cancel, saved = threading.Event(), []

    class Interrupting(DiskCache):
        def save(self, key, product):
            super().save(key, product)
            saved.extend(name for name in product.metrics if name == "score")
            if len(saved) == 6:
                cancel.set()

    plan = make_plan(parse_workflow(SEARCH, examples / "w.yaml"))
    stopped = run_plan(plan, cache=Cache(disk=Interrupting(examples / "cache")), cancel=cancel)
    assert stopped["search"].state == "cancelled"
    executions.clear()
    resumed = run_plan(plan, cache=Cache(disk=DiskCache(examples / "cache")))
    # The four trials that were left, and the best one once more to show it.
    assert executions["search"] <= 5
    assert resumed["search"].metrics == run_plan(plan)["search"].metrics


DAMAGE = {
    "a flipped bit": lambda old: old[:2000] + bytes([old[2000] ^ 1]) + old[2001:],
    "cut": lambda old: old[:-50],
    "empty": lambda _: b"",
    "zeros": lambda old: bytes(len(old)),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_entry_is_computed_again(tmp_path, executions, damage):
    kernelflow.load(IRIS_WORKFLOW, cache=tmp_path).run()
    entry = tmp_path / f"{make_plan(read_workflow(IRIS_WORKFLOW)).steps['learn'].key}.zip"
    entry.write_bytes(DAMAGE[damage](entry.read_bytes()))
    executions.clear()
    for _ in range(2):
        result = kernelflow.load(IRIS_WORKFLOW, cache=tmp_path).run()
        assert result["score"].metrics["correct"] == 42
    assert executions == {"learn": 1}


def test_a_cache_that_cannot_be_written_does_not_stop_the_run(tmp_path):
    (tmp_path / "file").touch()
    with pytest.warns(UserWarning, match="could not be kept"):
        assert kernelflow.load(IRIS_WORKFLOW, cache=tmp_path / "file" / "cache").run().ok


def test_the_folder_stays_within_its_budget_and_keeps_other_files(tmp_path):
    (tmp_path / "notes.zip").write_bytes(bytes(100_000))
    disk = DiskCache(tmp_path, budget=50_000)
    for number in range(20):
        table = Table(pd.DataFrame({"x": range(1000)}))
        disk.save(f"{number:064x}", Product({"table": table}, {}, (), 0))
    assert (tmp_path / "notes.zip").exists()
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("0*.zip")) <= 50_000
