"""Windows open off screen, and leave the user's own settings and recovery files alone."""

import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("KERNELFLOW_HOME", str(home))
    return home
