import shutil
from collections import Counter

import pytest
from hypothesis import settings

from kernelflow.running import units
from tests.support import WORKFLOWS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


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
