import io
import json
import zipfile
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernelflow import NodeError
from kernelflow.model_file import dump_model, load_model
from tests.support import WORKFLOWS, data, memory_cap, rewrite, run_node

IRIS = data("iris")


@pytest.fixture
def saved(tmp_path):
    model = run_node("svm_learner", {"probabilities": True}, table=IRIS).model
    run_node("model_writer", {"path": tmp_path / "m.kfmodel"}, model=model)
    return model, tmp_path / "m.kfmodel"


def npy(array):
    buffer = io.BytesIO()
    np.save(buffer, array)
    return buffer.getvalue()


def test_a_saved_model_predicts_the_same(saved):
    model, path = saved
    loaded = run_node("model_reader", {"path": path}).model
    settings = {"probabilities": True, "decision_values": True}
    before, after = (run_node("predictor", settings, model=m, table=IRIS) for m in (model, loaded))
    pd.testing.assert_frame_equal(before.table, after.table, check_exact=True)


@pytest.mark.parametrize(
    ("entry", "change", "words"),
    [
        ("model.json", lambda old: json.dumps(json.loads(old) | {"format": 2}), "model format 2"),
        ("model.json", lambda old: json.dumps(json.loads(old) | {"kind": "os"}), "kind 'os'"),
        ("model.json", lambda old: json.dumps(json.loads(old) | {"format": 0}), "no format 0"),
        ("model.json", lambda old: old[:40], "is damaged"),
        ("vectors.npy", lambda _: npy(np.zeros((2, 4))), "do not fit together"),
        (
            "biases.npy",
            lambda old: old.replace(b",), }" + b" " * 12, b"0" * 12 + b",), }"),
            "claims",
        ),
        ("biases.npy", lambda _: npy(np.array([{}], dtype=object)), "allow_pickle=False"),
    ],
)
def test_a_foreign_or_inconsistent_file_is_refused_by_name(saved, entry, change, words):
    rewrite(saved[1], entry, change)
    with pytest.raises(NodeError, match=rf"m\.kfmodel .*{words}"):
        run_node("model_reader", {"path": saved[1]})


def test_a_cut_file_or_a_flipped_bit_is_refused(saved):
    model, path = saved
    content = path.read_bytes()
    flipped = bytearray(content)
    flipped[content.index(model.machines.vectors.tobytes()) + 1] ^= 1
    for damaged in (content[:-100], flipped):
        path.write_bytes(damaged)
        with pytest.raises(NodeError, match="is damaged"):
            run_node("model_reader", {"path": path})


def test_a_model_of_the_wrong_kind_is_refused(saved):
    with pytest.raises(NodeError, match="takes a normalizer model"):
        run_node("normalizer_apply", model=saved[0], table=IRIS)


def test_a_small_file_that_unpacks_hugely_is_refused(saved):
    with zipfile.ZipFile(saved[1], "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("more.npy", bytes(2 * 10**8))
    with memory_cap(100), pytest.raises(NodeError, match=r"m\.kfmodel .*unpack to 200 MB"):
        run_node("model_reader", {"path": saved[1]})


@given(st.data())
def test_any_damage_is_refused_or_harmless(drawn):
    content = bytearray(whole := (WORKFLOWS / "models" / "iris_svm.kfmodel").read_bytes())
    # Mostly in the zip's own headers, which no checksum covers.
    places = st.integers(0, 60) | st.integers(-400, -1) | st.integers(0, len(content) - 1)
    content[drawn.draw(places)] ^= drawn.draw(st.integers(1, 255))
    with suppress(NodeError):
        dump_model(load_model(io.BytesIO(content), "m.kfmodel"), again := io.BytesIO())
        assert again.getvalue() == whole


def test_windows_writes_the_same_bytes(saved, monkeypatch):
    model, path = saved
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "win32")
        dump_model(model, again := io.BytesIO())
    assert again.getvalue() == path.read_bytes()
