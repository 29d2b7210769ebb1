"""The lessons give the published figures, and those that their notes and docs/lessons.md quote."""

import numpy as np
import pandas as pd
import pytest

import kernelflow
from kernelflow.workflow_file import read_workflow
from tests.support import ROOT, WORKFLOWS

LESSONS = sorted((WORKFLOWS / "lessons").glob("*.yaml"))
DOCS = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
FIRST_COLUMN = [1, 0.537, 0.451, 0.546, 0.956, 0.958, 0.998, 0.459, 0.129, 0.121]
LAST_ROW = [0.121, 0.478, 0.698, 0.250, 0.208, 0.204, 0.127, 0.143, 0.588, 1]


def run(number, overrides=None):
    return kernelflow.load(LESSONS[number - 1]).run(overrides)


def notes(number):
    return " ".join(note.text for note in read_workflow(LESSONS[number - 1]).annotations)


def cells(values, digits):
    return " | ".join(f"{value:.{digits}f}" for value in values).replace("-", "−")


def test_there_are_twelve_each_laid_out_and_documented():
    assert len(LESSONS) == 12
    for path in LESSONS:
        lesson = read_workflow(path)
        assert all(node.position for node in lesson.nodes.values())
        assert any(note.text.startswith("Try") for note in lesson.annotations)
        assert path.name in DOCS


def test_the_gram_table_is_the_lecture_s():
    gram = run(6)["gram"].outputs["table"].to_pandas().to_numpy()
    for ours, published in ((gram[:, 0], FIRST_COLUMN), (gram[-1], LAST_ROW)):
        assert ours == pytest.approx(published, abs=0.0015)
        assert cells(ours, 3) in DOCS
        assert cells(published, 3) in DOCS


def test_the_sine_figures_are_those_in_the_docs():
    result = run(7)
    accuracy = result["score"].metrics["accuracy"]
    # 0.01 is a little over two standard errors of an accuracy on 10,000 rows.
    assert accuracy == pytest.approx(0.754, abs=0.01)
    # The optimum gives 0.7586, and one row within the tolerance would decide the third digit.
    assert f"| 0.754 | {accuracy:.2f} |" in DOCS
    assert f"gets {accuracy:.0%} of" in notes(7)
    test = result["predict"].outputs["table"].to_pandas()
    best = ((test["true_probability"] > 0.5) == (test["y"] == "1")).mean()
    assert f"| 0.774 | {best:.3f} |" in DOCS
    rows = result["signal"].outputs["table"].to_pandas()
    components = rows[[f"PC{number}" for number in range(1, 7)]]
    correlations = components.corrwith(rows["signal"])
    assert cells(correlations, 2) in DOCS
    assert f"{correlations['PC6']:.2f}".replace("-", "−") in notes(7)
    assert f"| 0.73 | {((rows['PC6'] < 0) == (rows['y'] == '1')).mean():.2f} |" in DOCS
    together = np.c_[components.iloc[:, 3:], np.ones(len(rows))]
    fitted = together @ np.linalg.lstsq(together, rows["signal"])[0]
    assert f"correlate {np.corrcoef(fitted, rows['signal'])[0, 1]:.2f}" in DOCS


@pytest.mark.parametrize(
    ("number", "phrases"),
    [
        (1, {"primal": "{mistakes} mistakes in {epochs} epochs", "dual": "same {mistakes} "}),
        (2, {"hard": "on {support_vectors} support", "soft": "rests on {support_vectors},"}),
        (3, dict.fromkeys(["linear", "kernel"], "same {support_vectors} support")),
        (4, {"matern": "support vectors: {support_vectors}."}),
        (5, {"pairs": "one needs {support_vectors} support"}),
        (8, {"svm": "rests on {support_vectors} rows"}),
        (9, {"svr": "only {support_vectors} of"}),
        (11, {"score": "the other {correct} right"}),
    ],
)
def test_the_notes_quote_the_run(number, phrases):
    result = run(number)
    for node, phrase in phrases.items():
        assert phrase.format(**result[node].metrics) in notes(number)
        if "support_vectors" in phrase:  # The count must be the problem's, and not the solver's.
            exact = run(number, {f"{node}.tolerance": 1e-9})[node].metrics
            assert phrase.format(**exact) in notes(number)


def test_no_line_cuts_versicolor_from_the_rest():
    """With w = 0 every other row lies on the margin, so no count of support vectors is settled."""
    model = run(5, {"rest.tolerance": 1e-9})["rest"].outputs["model"]
    weights = model.describe().tables["Weights"].to_pandas().set_index("Machine")
    assert list(weights.loc["versicolor vs rest"]) == pytest.approx([0, 0], abs=1e-6)
    assert "gives up, with w = 0" in notes(5)


def test_the_explicit_map_and_the_kernel_give_the_same_model():
    result = run(3)
    one, other = (result[n].outputs["support_vectors"].to_pandas() for n in ("linear", "kernel"))
    columns = ["Row ID", "Coefficient"]
    np.testing.assert_allclose(one[columns], other[columns], atol=1e-3)


def test_only_the_kernel_finds_the_rings():
    result = run(12)
    ring = result["points"].outputs["table"].column("y")
    mixed = {
        node: np.count_nonzero(
            pd.crosstab(result[node].outputs["clusters"].column("Cluster"), ring)
        )
        for node in ("plain", "kernel")
    }
    assert mixed == {"plain": 4, "kernel": 2}


def test_the_promoter_kernels_score_as_the_notes_say_and_cannot_be_told_apart():
    figures = run(10)["compare"].metrics
    spectrum, fisher = figures["spectrum.accuracy"], figures["fisher.accuracy"]
    assert f"gets {spectrum:.1%} right, and the Fisher kernel {fisher:.1%}" in notes(10)
    assert "cannot be told apart" in figures["verdict"]
