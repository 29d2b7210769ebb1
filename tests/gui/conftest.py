"""Windows open off screen, and leave the user's own settings and recovery files alone."""

import os

import pytest

os.environ["QT_QPA_PLATFORM"] = "offscreen"


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("KERNELFLOW_HOME", str(home))
    return home


@pytest.fixture
def user(qtbot, tmp_path, monkeypatch):
    """Someone at a fresh main window, in a folder that holds a copy of the examples."""
    from kernelflow.workflow.examples import copy_examples
    from tests.gui.user import User

    copy_examples(tmp_path)
    monkeypatch.chdir(tmp_path)
    someone = User(qtbot)
    yield someone
    someone.leave()


@pytest.fixture
def iris(user, tmp_path):
    """The same, with the iris workflow open."""
    user.open(tmp_path / "iris_svm.yaml")
    return user


@pytest.fixture
def search(user):
    """The same, with a search loop around a cross-validation."""
    from tests.gui.user import SEARCH_LOOP

    user.open_text(SEARCH_LOOP.read_text())
    return user
