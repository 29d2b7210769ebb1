"""LIBSVM's files, against scikit-learn's reader and LIBSVM's own programs."""

import gzip
import shutil
import subprocess
from contextlib import suppress

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

from kernelflow.extend import NodeError
from kernelflow_nodes.exchange.libsvm import sparse_text
from tests.knime.damage import FINITE, damaged_bytes
from tests.support import ROOT, data, memory_cap, run_node

SAMPLES = ROOT / "tests" / "nodes" / "exchange"
MODEL = (SAMPLES / "rows.model").read_text()
needs_libsvm = pytest.mark.skipif(not shutil.which("svm-train"), reason="LIBSVM is not installed")


def read(path, **settings):
    return run_node("libsvm_reader", {"path": path, **settings}).table


def write_rows(path, seed, classes, width=5):
    """Random labels, so that one-vs-one votes often tie."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(150, width)) * (random.random((150, width)) < 0.7)
    y = random.choice([7, -1, 3, 2][:classes], 150) if classes else x[:, 0] + random.random(150)
    dump_svmlight_file(x, y, str(path), zero_based=False)
    return path


def test_what_we_write_scikit_learn_and_we_read_back_exactly(tmp_path):
    iris = data("iris").assign(sepal_width=lambda frame: (frame.sepal_width - 3) / 7)
    written = run_node("libsvm_writer", {"path": tmp_path / "a.gz"}, table=iris)
    assert "are written as 1, 2" in written.warnings
    x, y = load_svmlight_file(str(tmp_path / "a.gz"))
    np.testing.assert_array_equal(x.toarray(), iris.iloc[:, :4])
    np.testing.assert_array_equal(y, np.repeat([1, 2, 3], 50))
    np.testing.assert_array_equal(read(tmp_path / "a.gz"), np.column_stack([x.toarray(), y]))


def test_a_missing_cell_is_not_written_as_zero(tmp_path):
    rows = pd.DataFrame({"a": [1, np.nan], "label": [1, 2]})
    with pytest.raises(NodeError, match="would be read as 0"):
        run_node("libsvm_writer", {"path": tmp_path / "a"}, table=rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_as_people_write_them(tmp_path, encoding):
    (tmp_path / "a").write_text("# two rows\r\n+1\t3:1e1  1:.5 # first\r\n\r\n-1\r\n", encoding)
    expected = {"x1": [0.5, 0], "x2": [0, 0], "x3": [10, 0], "x4": [0, 0], "label": [1, -1]}
    assert read(tmp_path / "a", last_feature=4).to_dict("list") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:1\n2 1:0,5", "Line 2 of a has '1:0,5'"),
        ("1,2 1:1", "where one number should be"),
        ("1 2:1 2:3", "feature 2 twice"),
        ("1 1:1e999", "a number beyond 1e308"),
        ("# nothing", "is empty"),
    ],
)
def test_bad_lines(tmp_path, text, message):
    (tmp_path / "a").write_text(text)
    with pytest.raises(NodeError, match=message):
        read(tmp_path / "a")


@needs_libsvm
@pytest.mark.parametrize(
    ("options", "classes", "test_width"),
    [
        ("-t 0", 2, 5),
        ("-t 1 -d 3 -r 1", 3, 5),
        ("-t 2 -c 10", 4, 7),
        ("-t 2 -c 10", 4, 3),
        ("-t 3 -r 0.2", 4, 5),
        ("-s 1 -n 0.3", 3, 5),
        ("-s 2 -n 0.3", 2, 5),
        ("-s 3", 0, 5),
        ("-s 4 -t 0", 0, 5),
        ("-b 1", 2, 5),
        ("-b 1", 3, 5),
    ],
)
def test_a_model_predicts_as_svm_predict_does(tmp_path, options, classes, test_width):
    train, test = (
        write_rows(tmp_path / "a", 0, classes),
        write_rows(tmp_path / "b", 1, classes, test_width),
    )
    model, out, fitted = tmp_path / "a.model", tmp_path / "out", "-b" in options
    subprocess.run(["svm-train", "-q", *options.split(), train, model], check=True)
    subprocess.run(["svm-predict", "-q", "-b", str(int(fitted)), test, model, out], check=True)
    opened = run_node("libsvm_model_reader", {"path": model, "probabilities": fitted}).model
    ours = run_node("predictor", {"probabilities": fitted}, model=opened, table=read(test)).table
    theirs = pd.read_csv(out, sep=" ", header=0 if fitted else None)
    if fitted:  # LIBSVM couples the probabilities only to about this accuracy.
        names = [f"P (label={label})" for label in theirs.columns[1:]]
        np.testing.assert_allclose(ours[names], theirs.iloc[:, 1:], atol=0.005)
    else:
        np.testing.assert_allclose(ours["Prediction (label)"].astype(float), theirs[0], atol=1e-9)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 1:1", "not a model file"),
        ("svm_type c_svc\nkernel_type precomputed\nSV", "precomputed"),
        (MODEL.replace("nr_sv 2 2 2", "nr_sv 2 2 3"), "is damaged"),
        (MODEL.replace("label 1 2 3", "label 1 2 2"), "is damaged"),
        (MODEL.replace("nr_class 3", "nr_class 2000000000"), "from 2 to 1,000 classes"),
        (MODEL.replace("3:0.9", "2000000000:1"), "Line 15 of a has feature 2,000,000,000"),
        (MODEL.rpartition("-1 -1")[0], "is damaged"),
    ],
    ids=range(7),
)
def test_what_is_no_usable_model_is_refused(tmp_path, text, message):
    (tmp_path / "a").write_text(text)
    with pytest.raises(NodeError, match=message):
        run_node("libsvm_model_reader", {"path": tmp_path / "a"})


@given(arrays(float, array_shapes(min_dims=2, max_dims=2, min_side=2), elements=FINITE))
def test_any_numbers_come_back_exactly(tmp_path_factory, numbers):
    path = tmp_path_factory.getbasetemp() / "any numbers é.libsvm"
    names = [*(f"x{number}" for number in range(1, numbers.shape[1])), "label"]
    run_node("libsvm_writer", {"path": path}, table=pd.DataFrame(numbers, columns=names))
    x, y = load_svmlight_file(str(path), zero_based=False)
    np.testing.assert_array_equal(np.column_stack([x.toarray(), y]), numbers)
    np.testing.assert_array_equal(read(path), numbers)


@pytest.mark.parametrize("name", ["rows.libsvm", "rows.libsvm.gz", "rows.model"])
@settings(max_examples=100)
@given(choice=st.data())
def test_damage_gives_a_result_or_a_clear_error(tmp_path_factory, name, choice):
    content = (SAMPLES / name.removesuffix(".gz")).read_bytes()
    content = gzip.compress(content, mtime=0) if name.endswith(".gz") else content
    path = tmp_path_factory.mktemp("damaged") / name
    path.write_bytes(choice.draw(damaged_bytes(content)))
    with suppress(NodeError):
        run_node("libsvm_model_reader" if "model" in name else "libsvm_reader", {"path": path})


@pytest.mark.parametrize(
    ("piece", "count", "message"),
    [
        (b"1 2000000000:1", 1, "has feature 2,000,000,000, and Kernelflow holds 100,000"),
        (b"1 100000:1\n", 2001, "2,001 rows of 100,000 features"),
        (b"1\n" * 10**6, 20, "10,000,000 lines"),
        (b" " * 2**20, 150, "more than 100 MB"),
        (b"1" * 10**6, 17, "more than 16,000,000 characters"),
    ],
    ids=range(5),
)
def test_a_small_file_that_holds_too_much_is_refused(tmp_path, monkeypatch, piece, count, message):
    monkeypatch.setattr(sparse_text, "MAX_MB", 100)
    (tmp_path / "a.gz").write_bytes(gzip.compress(piece) * count)
    with memory_cap(200), pytest.raises(NodeError, match=message):
        read(tmp_path / "a.gz")
