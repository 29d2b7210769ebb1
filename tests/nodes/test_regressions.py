"""Linear and logistic regression, against statsmodels and scikit-learn."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import scale

from kernelflow.extend import Context, NodeError, Table
from kernelflow.registry import node_class
from tests.support import data, run_node

IRIS, PENGUINS = data("iris"), data("penguins").dropna()
TESTS = ["coefficient", "standard_error", "p_value", "lower_95", "upper_95"]


def sample(count, seed=0):
    random = np.random.default_rng(seed)
    a, b = random.normal(size=(2, count))
    town, kind = random.choice(["york", "bath", "ely"], count), random.choice(["p", "q"], count)
    odds = np.array([0 * a, a + (town == "ely"), b - (kind == "q")])
    codes = (odds + random.gumbel(size=odds.shape)).argmax(axis=0)
    return pd.DataFrame(
        {
            "a": a,
            "town": town,
            "b": 50 + 9 * b,
            "kind": kind,
            "number": odds.sum(axis=0) + random.normal(size=count),
            "three": np.array(["k", "l", "m"])[codes],
            "two": np.where(codes == 1, "yes", "no"),
            "times": random.integers(1, 4, count),
        }
    )


ROWS, FEATURES = sample(300), ["a", "town", "b", "kind"]


def dummies(rows):
    columns = [rows.a, rows.town == "ely", rows.town == "york", rows.b, rows.kind == "q"]
    return np.column_stack(columns)


X = dummies(ROWS)


def learn(target, rows=ROWS, features=FEATURES, **settings):
    kind = "linear" if rows[target].dtype.kind == "f" else "logistic"
    settings |= {"target": target, "features": features}
    return run_node(f"{kind}_regression_learner", settings, table=rows)


def predicted(learnt, rows):
    """The numbers, or the probabilities."""
    classifies = learnt.model.classifies
    found = run_node("predictor", {"probabilities": classifies}, model=learnt.model, table=rows)
    return found.table.filter(regex=r"^P \(" if classifies else "^Prediction").squeeze().to_numpy()


def assert_same_tests(learnt, oracle):
    limits = oracle.conf_int().reshape(-1, 2).T
    wanted = [*(one.T.ravel() for one in (oracle.params, oracle.bse, oracle.pvalues)), *limits]
    assert_allclose(learnt.coefficients[TESTS].T, wanted, rtol=1e-4, atol=1e-9)
    assert_allclose(learnt.coefficients["coefficient"], wanted[0], rtol=1e-8)


def test_linear_regression_has_the_statistics_of_statsmodels():
    learnt, oracle = learn("number"), sm.OLS(ROWS.number.to_numpy(), sm.add_constant(X)).fit()
    names = ["(Intercept)", "a", "town=ely", "town=york", "b", "kind=q"]
    assert (list(learnt.coefficients["feature"]), learnt.warnings) == (names, "")
    assert_same_tests(learnt, oracle)
    assert_allclose(learnt.coefficients["t"], oracle.tvalues)
    assert_allclose(learnt.coefficients["feature_deviation"][1:], X.std(axis=0))
    assert_allclose(predicted(learnt, ROWS), oracle.fittedvalues)
    assert learnt.metrics["adjusted_r2"] == pytest.approx(oracle.rsquared_adj)


def test_a_fixed_intercept():
    learnt, oracle = learn("number", intercept=2), sm.OLS(ROWS.number.to_numpy() - 2, X).fit()
    assert_allclose(learnt.coefficients["standard_error"], [np.nan, *oracle.bse])
    assert_allclose(predicted(learnt, ROWS), oracle.fittedvalues + 2)
    assert learnt.metrics["training_r2"] == pytest.approx(oracle.rsquared)


@pytest.mark.parametrize(("target", "count"), [("two", 300), ("three", 300), ("two", 14_000)])
def test_logistic_regression_has_the_statistics_of_statsmodels(target, count):
    rows = sample(count)
    codes = pd.factorize(rows[target], sort=True)[0]
    oracle = sm.MNLogit(codes, sm.add_constant(dummies(rows))).fit(disp=False)
    learnt = learn(target, rows)
    assert_same_tests(learnt, oracle)
    assert_allclose(predicted(learnt, rows), oracle.predict())
    assert learnt.metrics["log_likelihood"] == pytest.approx(oracle.llf)
    assert not learnt.warnings


def test_references_change_the_coefficients_but_no_prediction():
    learnt = learn("three", reference_class="l", reference_categories={"town": "york"})
    x = np.column_stack([ROWS.a, ROWS.town == "bath", ROWS.town == "ely", X[:, 3:]])
    codes = ROWS.three.map({"l": 0, "k": 1, "m": 2}).to_numpy()
    assert_same_tests(learnt, sm.MNLogit(codes, sm.add_constant(x)).fit(disp=False))
    assert list(learnt.coefficients["class"]) == ["k"] * 6 + ["m"] * 6
    assert_allclose(predicted(learnt, ROWS), predicted(learn("three"), ROWS))


@pytest.mark.parametrize("target", ["number", "three"])
@pytest.mark.parametrize("penalty", [None, 5])
def test_a_weight_is_as_so_many_rows(target, penalty):
    weighed = learn(target, weight_column="times", regularization=penalty)
    repeated = ROWS.loc[ROWS.index.repeat(ROWS.times)].reset_index(drop=True)
    wanted = learn(target, repeated, regularization=penalty)
    pd.testing.assert_frame_equal(weighed.coefficients, wanted.coefficients)
    assert weighed.metrics == pytest.approx(wanted.metrics)


def exact_logistic(**options):
    return LogisticRegression(solver="newton-cg", tol=1e-10, **options)


def test_penalties_and_class_weights_are_scikit_learns():
    found = predicted(learn("number", regularization=30), ROWS)
    assert_allclose(found, Ridge(30).fit(X, ROWS.number).predict(X))
    found = predicted(learn("two", regularization=4, class_weights="balanced"), ROWS)
    oracle = exact_logistic(C=1 / 4, class_weight="balanced").fit(X, ROWS.two)
    assert_allclose(found, oracle.predict_proba(X), atol=1e-6)


def test_the_multinomial_penalty_is_on_the_coefficients_against_the_reference():
    learnt = learn("three", regularization=7)
    slopes = (pd.get_dummies(ROWS.three).to_numpy() - predicted(learnt, ROWS)).T @ X
    assert_allclose(slopes[1:], 7 * learnt.coefficients.coefficient.to_numpy().reshape(2, 6)[:, 1:])


@pytest.mark.parametrize("target", ["number", "three"])
def test_collinear_constant_and_badly_scaled_columns_change_no_prediction(target):
    rows = run_node("one_to_many", {"columns": ["town"]}, table=ROWS).table
    rows = rows.assign(a=rows.a * 1e-60, b=rows.b * 1e40 + 1e47, same=0.1, word="w", twin=ROWS.a)
    features = ["a", "b", "same", "word", "town=bath", "town=ely", "town=york", "kind", "twin"]
    learnt = learn(target, rows, features)
    assert_allclose(predicted(learnt, rows), predicted(learn(target), ROWS), atol=1e-7)
    assert "without effect: 'same', 'word'." in learnt.warnings
    assert "coefficient 0: 'town=york', 'twin'." in learnt.warnings
    assert learnt.coefficients.query("feature == 'twin'")["p_value"].isna().all()


def test_nearly_collinear_columns_keep_their_digits():
    year = np.arange(1950.0, 2021)
    rows = pd.DataFrame({"x": year, "x2": year**2, "x3": year**3, "y": (year - 1985) ** 3})
    found = learn("y", rows, ["x", "x2", "x3"]).coefficients["coefficient"]
    assert_allclose(found, [-(1985**3), 3 * 1985**2, -3 * 1985, 1], rtol=1e-8)


@pytest.mark.parametrize("rows", [IRIS, IRIS[:100], PENGUINS], ids=["iris", "two", "penguins"])
def test_separable_classes_get_scikit_learns_default_penalty_on_z_scores(rows):
    learnt = learn("species", rows, None)
    texts = rows.drop(columns="species").select_dtypes("str")
    coded = [pd.get_dummies(texts[name], drop_first=True) for name in texts]
    x = np.hstack([scale(rows.select_dtypes("number")), *coded])
    oracle = exact_logistic().fit(x, rows.species)
    assert_allclose(predicted(learnt, rows), oracle.predict_proba(x), atol=1e-6)
    assert "mild ridge penalty" in learnt.warnings
    assert learnt.coefficients["standard_error"].notna().all()


def test_without_a_penalty_a_pure_category_leaves_the_other_coefficients_alone():
    rows = ROWS.assign(town=ROWS.town.mask((ROWS.two == "yes") & (ROWS.index < 9), "zell"))
    learnt, rest = learn("two", rows, regularization=0), learn("two", rows[rows.town != "zell"])
    others = learnt.coefficients[learnt.coefficients.feature != "town=zell"]
    assert_allclose(others[TESTS], rest.coefficients[TESTS], rtol=1e-4)
    assert "no finite best value" in learnt.warnings
    assert learn("two", rows).metrics["penalised"]


def test_a_far_row_is_not_taken_for_separation():
    far = ROWS[ROWS.two == "yes"][:1].assign(a=1e9)
    learnt = learn("two", pd.concat([ROWS, far], ignore_index=True))
    assert not learnt.warnings
    assert_allclose(learnt.coefficients[TESTS], learn("two").coefficients[TESTS], rtol=1e-4)


@pytest.mark.parametrize("penalty", [None, 3])
def test_more_columns_than_rows(penalty):
    x = np.random.default_rng(1).normal(5, 3, size=(20, 60))
    rows = pd.DataFrame(x).add_prefix("x").assign(**ROWS[["town", "number", "two"]][:20])
    features = list(rows.columns[:-2])
    x = np.hstack([x if penalty else scale(x), X[:20, 1:3]])
    linear, logistic = (learn(y, rows, features, regularization=penalty) for y in ("number", "two"))
    assert_allclose(predicted(linear, rows), Ridge(penalty or 1).fit(x, rows.number).predict(x))
    oracle = exact_logistic(C=1 / (penalty or 1)).fit(x, rows.two)
    assert_allclose(predicted(logistic, rows), oracle.predict_proba(x), atol=1e-6)
    assert ("20 rows cannot settle 63 coefficients" in linear.warnings) == (penalty is None)


@pytest.mark.parametrize(
    ("rows", "settings", "warning"),
    [
        (ROWS[:2], {}, "as many coefficients as rows"),
        (ROWS[:1], {}, "same in every training row"),
        (ROWS.assign(number=0.1), {}, "predicts a constant"),
        (ROWS.assign(times=1 / 300), {"weight_column": "times"}, "add up to only 1,"),
    ],
)
def test_too_little_to_go_by(rows, settings, warning):
    learnt = learn("number", rows, ["a"], **settings)
    assert warning in learnt.warnings
    assert learnt.coefficients["p_value"].isna().all()


def test_an_unknown_category_counts_as_the_reference():
    learnt, rows = learn("number"), ROWS[:3]
    found = run_node("predictor", model=learnt.model, table=rows.assign(town="hull"))
    assert "counts as the reference category in 3 rows" in found.warnings
    assert_allclose(found.table.iloc[:, -1], predicted(learnt, rows.assign(town="bath")))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"reference_class": "Yes"}, "Did you mean 'yes'"),
        ({"reference_categories": {"a": "1"}}, "'a' is not a text feature"),
        ({"reference_categories": {"town": "hull"}}, "No training row has 'hull'"),
        ({"features": ["code"]}, "Leave out 'code', which has 6,000 different values"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(NodeError, match=message):
        learn("two", sample(6000).assign(code=np.arange(6000).astype(str)), **settings)


@pytest.mark.parametrize(("kind", "target"), [("linear", "number"), ("logistic", "two")])
def test_many_rows_and_categories_take_little_memory_and_report_progress(kind, target):
    rows = sample(30_000).assign(town=(np.arange(30_000) % 200).astype(str))
    node = node_class(f"{kind}_regression_learner")(target=target, features=FEATURES)
    table, reports = Table(rows), []
    learn(target)  # So that no import is counted.
    tracemalloc.start()
    node.execute(Context(on_progress=reports.append), table=table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * 200 * 8 / 4
    assert reports == sorted(reports)
    assert len(set(reports)) > 3


def test_the_kernel_method_points_here_when_it_has_too_many_rows():
    settings = {"target": "two", "features": ["a"], "kernel": "linear"}
    with pytest.raises(NodeError, match="8,192 rows, or use the Logistic Regression node"):
        run_node("kernel_logistic_regression", settings, table=sample(8200))
