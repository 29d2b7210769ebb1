import pytest

from tests.modelling.studies import PENGUINS, PREPARATION, SVM, ran


@pytest.fixture(scope="module")
def model_file(tmp_path_factory):
    """A pipeline that fills in, encodes and scales penguins."""
    folder = tmp_path_factory.mktemp("model")
    saving = {
        "whole": ("pipeline", {"model": "svm"}),
        "save": ("model_writer", {"model": "whole"}, {"path": "m.kfmodel"}),
    }
    ran(folder, PREPARATION | SVM | saving, read=PENGUINS)
    return folder / "m.kfmodel"
