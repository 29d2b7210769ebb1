import shutil

import pytest
from hypothesis import settings

from tests.support import WORKFLOWS

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def examples(tmp_path):
    """A copy of the shipped workflows and their data that a test may change."""
    return shutil.copytree(
        WORKFLOWS, tmp_path / "examples", ignore=shutil.ignore_patterns("output")
    )
