"""PMML, against pypmml."""

import shutil
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelflow.extend import NodeError
from kernelflow.model_file import read_model, write_model
from kernelflow_nodes.exchange.foreign_models import Machine, build_svm
from tests.knime.damage import FINITE, ODD_TEXTS, damaged_bytes, damaged_xml
from tests.support import ROOT, data, knime_reference, memory_cap, run_node

IRIS = data("iris")
LINE = ROOT / "tests" / "nodes" / "exchange" / "line.pmml"
EXPORTED = ROOT / "tests" / "knime" / "exported"
KERNELS = [
    "linear",
    {"type": "polynomial", "power": 3, "bias": 0.5, "gamma": 0.2},
    {"type": "rbf", "sigma": 0.7},
    {"type": "hypertangent", "kappa": 0.3, "delta": -0.2},
]


@pytest.fixture(scope="module")
def peer():
    """Scores rows with pypmml."""
    if not shutil.which("java"):
        pytest.skip("pypmml needs Java")
    from pypmml import Model

    def scored(path, rows):
        model = Model.fromString(path.read_text(encoding="utf-8"))
        return model.predict(rows[model.inputNames]).iloc[:, 0]

    yield scored
    Model.close()


def predicted(model, rows):
    return run_node("predictor", model=model, table=rows).table.iloc[:, -1]


def read(path):
    return run_node("pmml_reader", {"path": path}).model


@pytest.mark.parametrize("kernel", KERNELS, ids=range(4))
@pytest.mark.parametrize("task", ["two", "one_vs_rest", "one_vs_one", "numbered", "regression"])
def test_what_we_write_scores_alike_in_pypmml_and_when_read_back(tmp_path, peer, kernel, task):
    rows = IRIS[50:] if task == "two" else IRIS
    if task == "numbered":
        rows = rows.assign(species=np.repeat([10, 2, 1], 50))
    fitted = run_node("normalizer", {"exclude": ["species"]}, table=rows)
    if task == "regression":
        learner, settings = "svr_learner", {"target": "petal_width"}
    else:
        multiclass = task if "vs" in task else "one_vs_rest"
        learner, settings = "svm_learner", {"target": "species", "multiclass": multiclass}
    model = run_node(learner, {"kernel": kernel, **settings}, table=fitted.outputs["table"]).model
    ours, path = predicted(model, fitted.outputs["table"]), tmp_path / "a.pmml"
    written = run_node("pmml_writer", {"path": path}, model=model, normalizer=fitted.model)
    assert bool(written.warnings) == (task == "one_vs_one")
    for other in (peer(path, rows), predicted(read(path), rows)):
        if task == "regression":
            np.testing.assert_allclose(other, fitted.model.undo("petal_width", ours), atol=1e-9)
        else:
            assert list(other) == list(ours)


def test_of_tied_classes_the_first_wins(tmp_path, peer):
    random = np.random.default_rng(0)
    rows = pd.DataFrame(random.normal(size=(300, 3)), columns=list("abc"))
    rows["y"] = random.choice(list("dbca"), 300)
    model = run_node("svm_learner", {"class_order": "first_appearance"}, table=rows[:100]).model
    run_node("pmml_writer", {"path": tmp_path / "a.pmml"}, model=model)
    ours = predicted(read(tmp_path / "a.pmml"), rows)
    decisions = model.machines.decide(rows[list("abc")].to_numpy())
    votes = np.zeros((len(rows), 4))
    for (one, other), values in zip(combinations(range(4), 2), decisions.T, strict=True):
        votes[np.arange(len(rows)), np.where(values > 0, one, other)] += 1
    tied = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) > 1
    assert tied.any()
    assert list(ours) == [model.classes[code] for code in votes.argmax(axis=1)]
    # pypmml settles a tie by the order of a hash table.
    assert list(ours[~tied]) == list(peer(tmp_path / "a.pmml", rows)[~tied])


def test_knimes_file_predicts_as_in_pypmml(peer):
    folder = knime_reference("workflows/iris-wine-course")
    path, rows = (
        folder / "Classificaction_Model_SVM.pmml",
        pd.read_csv(folder / "Iris.csv").dropna(),
    )
    ours = predicted(read(path), rows)
    assert list(ours) == list(peer(path, rows))
    assert (ours == rows.Species).mean() > 0.8


@pytest.mark.parametrize("attributes", ['threshold="0.7"', 'maxWins="true"'])
def test_the_standards_options(tmp_path, peer, attributes):
    path, tag = tmp_path / "a.pmml", "<SupportVectorMachineModel "
    rows = IRIS if "maxWins" in attributes else IRIS[50:]
    model = run_node("svm_learner", {"multiclass": "one_vs_rest"}, table=rows).model
    run_node("pmml_writer", {"path": path}, model=model)
    path.write_text(path.read_text().replace(tag, f"{tag}{attributes} "))
    ours = predicted(read(path), rows)
    assert list(ours) == list(peer(path, rows))
    assert list(ours) != list(predicted(model, rows))


def test_weights_and_derived_fields():
    rows = pd.DataFrame({"x1": [0.5, 4.5], "x2": [1.0, -2.0]})
    expected = 10 * (2 * (rows.x1 - 0.5) / 4 - 3 * rows.x2 + 0.25) + 1
    np.testing.assert_allclose(predicted(read(LINE), rows), expected)


def edited(folder, path, *replacements):
    text = path.read_text(encoding="utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    (folder / path.name).write_text(text, encoding="utf-8")
    return folder / path.name


@pytest.mark.parametrize("path", sorted(EXPORTED.glob("*.pmml")), ids=lambda path: path.stem)
def test_an_exported_model_predicts_as_its_own_tool_does(tmp_path, path):
    rows = pd.read_csv(EXPORTED / "rows.csv")
    write_model(read(path), tmp_path / "a")
    for model in (read(path), read_model(tmp_path / "a")):
        assert list(predicted(model, rows)) == pytest.approx(list(rows[path.stem]), abs=1e-9)


X1, MINING_X1 = 'name="x1" optype="continuous" dataType="double"', '<MiningField name="x1"'
RANGE = '<Interval closure="closedOpen" leftMargin="0" rightMargin="2"/>'
FILLS, LIMITS = 'missingValueReplacement="7"', 'lowValue="0.5" highValue="1.5"'


@pytest.mark.parametrize(
    ("declared", "treatment", "taken"),
    [
        ("", FILLS, [-1, 0, 1, 2, 7]),
        ("", f'outliers="asExtremeValues" {LIMITS}', [0.5, 0.5, 1, 1.5, None]),
        ("", f'outliers="asMissingValues" {LIMITS} {FILLS}', [7, 7, 1, 7, 7]),
        ('<Value value="-1" property="missing"/>', FILLS, [7, 0, 1, 2, 7]),
        ('<Value value="1" property="invalid"/>', FILLS, [-1, 0, None, 2, 7]),
        (RANGE, "", [None, 0, 1, None, None]),
        (RANGE, 'invalidValueTreatment="asIs"', [-1, 0, 1, 2, None]),
        (RANGE, f'invalidValueTreatment="asMissing" {FILLS}', [7, 0, 1, 7, 7]),
        (RANGE, 'invalidValueTreatment="asValue" invalidValueReplacement="3"', [3, 0, 1, 3, None]),
    ],
)
def test_odd_cells_are_treated_as_the_file_says(tmp_path, peer, declared, treatment, taken):
    changes = (f"{X1}/>", f"{X1}>{declared}</DataField>"), (MINING_X1, f"{MINING_X1} {treatment}")
    path = edited(tmp_path, LINE, *changes)
    rows = pd.DataFrame({"x1": [-1, 0, 1, 2, None], "x2": 1.0})
    found = run_node("predictor", model=read(path), table=rows)
    expected = 10 * (2 * (np.array(taken, float) - 0.5) / 4 - 3 + 0.25) + 1
    np.testing.assert_allclose(found.table.iloc[:, -1], expected)
    np.testing.assert_allclose(peer(path, rows).astype(float), expected)
    assert ("got no prediction" in found.warnings) == (None in taken)
    assert ("'x1' is invalid" in found.warnings) == (None in taken[:4])


@pytest.mark.parametrize(
    "changes",
    [
        [],
        [('"returnInvalid"', '"asIs"')],
        [("<NormDiscrete ", '<NormDiscrete mapMissingTo="0.5" ')],
        [('<MiningField name="shade"', '<MiningField name="shade" missingValueReplacement="mid"')],
    ],
)
def test_new_and_missing_categories_go_as_in_pypmml(tmp_path, peer, changes):
    path = edited(tmp_path, EXPORTED / "kernlab_categories.pmml", *changes)
    rows = pd.DataFrame({"sl": 5.5, "shade": pd.Series(["dark", "new", None], dtype="str")})
    np.testing.assert_allclose(predicted(read(path), rows), peer(path, rows).astype(float))
    with pytest.raises(NodeError, match="prepares its rows in ways"):
        run_node("pmml_writer", {"path": tmp_path / "a"}, model=read(path))


@pytest.mark.parametrize("indices", ["Indices", "Extension"])
def test_entries_as_early_exporters_name_them(tmp_path, indices):
    changes = ("REAL-Entries", "Entries"), ("Indices", indices)
    path, rows = EXPORTED / "e1071_regression.pmml", pd.read_csv(EXPORTED / "rows.csv")
    np.testing.assert_allclose(
        predicted(read(edited(tmp_path, path, *changes)), rows), rows[path.stem]
    )


def test_a_one_class_model_keeps_its_threshold(tmp_path):
    path, rows = EXPORTED / "e1071_one_class.pmml", pd.read_csv(EXPORTED / "rows.csv")
    own, moved = (
        run_node("predictor", {"decision_values": True}, model=read(one), table=rows).table
        for one in (path, edited(tmp_path, path, (">0</Constant>", ">0.25</Constant>")))
    )
    name = "Decision (novelty=inlier)"
    np.testing.assert_allclose(moved[name], own[name] - 0.25)


OUTPUT = '<OutputField name="more" feature="transformedValue"><FieldRef field="{}"/></OutputField>'


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("e1071_regression", 'function="+"', 'function="pow"', "'svm_predict_function' by pow"),
        ("e1071_regression", 'function="+"', 'function="lessThan"', "by lessThan"),
        ("e1071_regression", "</Output>", OUTPUT.format("predictedValue") + "</Output>", "which"),
        ("e1071_regression", 'algorithmName="LIBSVM"', 'isScorable="false"', "not fit to predict"),
        ("e1071_categories", "</Output>", OUTPUT.format("Predicted_two") + "</Output>", "'more'"),
        ("e1071_one_class", '<Coefficient value="', '<Coefficient value="-', "finds outliers"),
        ("e1071_one_class", '<FieldRef field="anomalyScore"/>', '<FieldRef field="sl"/>', "fixed"),
        (
            "nyoka_filled",
            '(sl)" optype="continuous" dataType="double',
            '(sl)" dataType="integer',
            "rounding",
        ),
    ],
)
def test_what_would_change_a_prediction_is_refused(tmp_path, name, old, new, message):
    with pytest.raises(NodeError, match=message):
        read(edited(tmp_path, EXPORTED / f"{name}.pmml", (old, new)))


def test_a_file_without_its_normalizer_says_so_on_both_sides(tmp_path):
    normalized = run_node("normalizer", table=IRIS).outputs["table"]
    model = run_node("svm_learner", table=normalized).model
    written = run_node("pmml_writer", {"path": tmp_path / "a"}, model=model)
    assert "will need normalized values" in written.warnings
    assert (
        "trained on normalized"
        in run_node("predictor", model=read(tmp_path / "a"), table=IRIS).warnings
    )


@pytest.mark.parametrize(
    ("learner", "settings", "message"),
    [
        ("svm_learner", {"kernel": "matern"}, "PMML has only the linear, polynomial"),
        ("one_class_svm", {}, "Only SVM classifiers and regressors"),
    ],
)
def test_what_pmml_cannot_express_is_refused(tmp_path, learner, settings, message):
    model = run_node(learner, settings, table=IRIS).model
    with pytest.raises(NodeError, match=message):
        run_node("pmml_writer", {"path": tmp_path / "a"}, model=model)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("SupportVectorMachineModel", "TreeModel", "holds a TreeModel"),
        ('function="/"', 'function="pow"', "derives 'z' by pow"),
        ('<FieldRef field="x1"/>', '<FieldRef field="z"/>', "in a circle"),
        ('<Coefficient value="2"/>', "", "incomplete or damaged"),
        ("<Constant>4", "<Constant>0", "incomplete or damaged"),
        ('functionName="regression"', "", "fails at 'functionName'"),
        ("<Header/>", "<a>" * 51, "nested more than 50 deep"),
        ("<Header/>", "<" * 4_000_000, "more than 4,000,000 tags"),
        ("</PMML>", "", "not well-formed"),
        ("<PMML ", '<!DOCTYPE PMML [<!ENTITY a "b">]><PMML ', "declares XML entities"),
    ],
    ids=lambda text: text[:30],
)
def test_what_cannot_be_read_is_refused(tmp_path, old, new, message):
    (tmp_path / "a").write_text(LINE.read_text().replace(old, new))
    with memory_cap(200), pytest.raises(NodeError, match=message):
        read(tmp_path / "a")


def written_and_read(model, folder):
    run_node("pmml_writer", {"path": folder / "my modèle.pmml"}, model=model)
    return read(folder / "my modèle.pmml")


NAMES = st.sampled_from(
    [*ODD_TEXTS, " a\tb\r\n", "&amp;\"'", "数据😀", "007", "x" * 5000]
) | st.text(st.characters(exclude_categories=("Cc", "Cs", "Cn")), min_size=1)
CLASSES = st.one_of(
    st.lists(kind, min_size=2, max_size=4, unique=True)
    for kind in (NAMES, st.booleans(), st.integers(-(2**62), 2**62), st.floats(0.01, 0.99))
)


@given(st.lists(NAMES, min_size=3, max_size=3, unique=True), st.none() | CLASSES, st.data())
def test_any_names_and_numbers_come_back_exactly(tmp_path_factory, names, classes, choice):
    def numbers(*shape):
        size = int(np.prod(shape))
        return np.reshape(choice.draw(st.lists(FINITE, min_size=size, max_size=size)), shape)

    count = len(classes) if classes and classes[2:] else 1
    machines = [Machine(np.arange(2), numbers(2), bias) for bias in numbers(count)]
    kernel = {"type": "rbf", "gamma": choice.draw(st.floats(1e-9, 1e9))}
    multiclass = "one_vs_rest" if count > 1 else "one_vs_one"
    model = build_svm(
        names[1:], names[0], kernel, numbers(2, 2) % 1e9, machines, classes, multiclass
    )
    again = written_and_read(model, tmp_path_factory.getbasetemp())
    assert again.spec == model.spec
    np.testing.assert_equal(again.to_state(), model.to_state())


@pytest.fixture(scope="module")
def documents(tmp_path_factory):
    path, fitted = tmp_path_factory.mktemp("pmml") / "a", run_node("normalizer", table=IRIS[::25])
    model = run_node("svm_learner", {"features": list(IRIS)[:2]}, table=fitted.table).model
    run_node("pmml_writer", {"path": path}, model=model, normalizer=fitted.model)
    paths = (path, LINE, EXPORTED / "e1071_one_class.pmml", EXPORTED / "e1071_categories.pmml")
    return st.sampled_from([one.read_bytes().replace(b"\n", b"") for one in paths])


@settings(max_examples=200)
@given(choice=st.data())
def test_damage_gives_a_model_or_a_clear_error(tmp_path_factory, documents, choice):
    content = choice.draw(documents)
    path = tmp_path_factory.mktemp("damaged") / "a.pmml"
    path.write_bytes(choice.draw(damaged_xml(content) | damaged_bytes(content)))
    with suppress(NodeError):
        assert read(path).spec.features
