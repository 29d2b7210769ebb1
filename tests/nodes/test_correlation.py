"""Correlation, against SciPy and pandas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from kernelflow.extend import NodeError
from tests.support import data, run_node

PENGUINS = data("penguins")
REFERENCES = {"pearson": stats.pearsonr, "spearman": stats.spearmanr, "kendall": stats.kendalltau}


def gappy_rows():
    """With ties, and with gaps in other rows of each column."""
    random = np.random.default_rng(3)
    rows = pd.DataFrame(random.normal(size=(60, 4)).cumsum(axis=1).round(1), columns=[*"abcd"])
    rows[["a", "b"]] = rows[["a", "b"]].mask(random.random((60, 2)) < 0.2)
    return rows.assign(yes=pd.array(rows["c"] > 0, "boolean"))


@pytest.mark.parametrize("method", REFERENCES)
def test_each_pair_is_measured_on_its_own_rows(method):
    rows = gappy_rows()
    result = run_node("correlation", {"method": method}, table=rows)
    assert len(result.pairs) == 10
    for first, second, value, p, _, count, _ in result.pairs.itertuples(index=False):
        both = rows[[first, second]].dropna().astype(float)
        expected = REFERENCES[method](both[first], both[second])
        assert (value, p) == pytest.approx((expected.statistic, expected.pvalue), rel=1e-9, abs=0)
        assert count == len(both)
    np.testing.assert_allclose(result.matrix.set_index("Column"), rows.astype(float).corr(method))


def test_complete_rows_are_the_same_for_every_pair():
    rows = gappy_rows()
    result = run_node("correlation", {"method": "spearman", "missing": "complete_rows"}, table=rows)
    expected = rows.dropna().astype(float).corr("spearman")
    np.testing.assert_allclose(result.matrix.set_index("Column"), expected)
    assert f"Left out {len(rows) - len(rows.dropna())} rows" in result.warnings


@pytest.mark.parametrize("missing", ["pairwise", "as_category"])
def test_text_gets_cramers_v_and_is_not_compared_with_numbers(missing):
    result = run_node("correlation", {"missing": missing}, table=PENGUINS)
    rows = PENGUINS if missing == "pairwise" else PENGUINS.fillna({"sex": "unknown"})
    texts = result.pairs[result.pairs["Measure"] == "Cramér's V"]
    assert (len(texts), len(result.pairs)) == (3, 13)
    for first, second, *figures, _ in texts.itertuples(index=False):
        counts = pd.crosstab(rows[first], rows[second]).to_numpy()
        test = stats.chi2_contingency(counts, correction=False)
        expected = [stats.contingency.association(counts), test.pvalue, test.dof, counts.sum()]
        assert figures == pytest.approx(expected, rel=1e-9, abs=0)
    assert np.isnan(result.matrix.set_index("Column")["species"]["year"])


@pytest.mark.parametrize(("scale", "shift"), [(1e200, 0), (1e-200, 0), (1, 1e12)])
def test_the_unit_does_not_matter(scale, shift):
    rows = (gappy_rows()[[*"abcd"]] * 10).round()
    matrix = run_node("correlation", table=rows * scale + shift).matrix
    np.testing.assert_allclose(matrix.set_index("Column"), rows.corr(), rtol=1e-9)


def test_a_wild_value_in_a_row_that_the_pair_lacks_costs_no_digits():
    rows = pd.DataFrame({"a": [1, 2, 4, 1e15], "b": [1, 3, 2, None], "c": [0.1, 0.1, 0.1, 7]})
    matrix = run_node("correlation", table=rows).matrix.set_index("Column")
    assert matrix["a"]["b"] == pytest.approx(stats.pearsonr([1, 2, 4], [1, 3, 2]).statistic)
    assert np.isnan(matrix["b"]["c"])


@pytest.mark.parametrize("method", REFERENCES)
def test_what_cannot_be_measured_is_missing_and_named(method):
    rows = pd.DataFrame({"a": [1, 2, 3, np.inf], "b": [3, 2, 1, 0], "flat": 0.1, "name": [*"wxyz"]})
    settings = {"method": method, "max_categories": 3}
    result = run_node("correlation", settings, table=rows.assign(kind=[*"uuvv"]))
    assert result.pairs["Correlation"].notna().tolist() == [True, False, False, False]
    assert result.metrics["strongest"] == pytest.approx(-1)
    for words in ("Infinite values of 'a'", "over 3 values: 'name'", "correlation: 'flat'."):
        assert words in result.warnings


def test_one_column_of_each_type_is_refused():
    with pytest.raises(NodeError, match="Box Plot"):
        run_node("correlation", table=PENGUINS[["species", "year"]])


def test_ranked_text_is_compared_with_numbers():
    rows = data("penguins")[["island", "sex", "body_mass_g"]]
    result = run_node("correlation", {"method": "spearman", "rank_text": True}, table=rows)
    codes = rows.apply(lambda cells: cells.factorize(sort=True)[0]).where(rows.notna())
    np.testing.assert_allclose(result.matrix.iloc[:, 1:], codes.corr("spearman"))
