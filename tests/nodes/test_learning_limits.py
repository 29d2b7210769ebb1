"""Past each limit of the learners and kernels comes a refusal, before the memory is taken."""

import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from kernelflow import NodeError
from tests.nodes.learning import CLASSIFIERS, WHOLE_GRAM
from tests.support import memory_cap, run_node

MANY = run_node("data_generator", {"rows": 100_000}).table


@pytest.fixture(autouse=True)
def _capped():
    # Libraries reserve memory when they are loaded, which is not what is tested here.
    import scipy.linalg
    import scipy.sparse  # noqa: F401

    with memory_cap():
        yield


def letters(count, length):
    codes = np.random.default_rng(0).integers(ord("a"), ord("z"), (count, length), np.uint8)
    return pd.DataFrame({"text": [row.tobytes().decode() for row in codes]})


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        *((name, {"target": "y"}) for name in CLASSIFIERS),
        ("scorer", {"actual": "y", "predicted": "y"}),
    ],
)
def test_classes(node, settings):
    with pytest.raises(NodeError, match=r"1,001 distinct values.*limit is 1,000"):
        run_node(node, settings, table=MANY.assign(y=MANY.index % 1001))


def test_classes_in_pairs():
    table = MANY[:2000].assign(y=MANY.index[:2000] % 501)
    with pytest.raises(NodeError, match=r"125,250 machines.*would take 245 MB.*one_vs_rest"):
        run_node("svm_learner", {"target": "y", "memory_mb": 100}, table=table)


@pytest.mark.parametrize("learner", WHOLE_GRAM)
def test_rows_of_a_whole_gram_matrix(learner):
    with pytest.raises(NodeError, match=r"100,000 rows.*'memory_mb' to \d+, or take a sample"):
        run_node(learner, table=MANY)


@pytest.mark.parametrize(
    ("columns", "power", "words"),
    [
        (300, 2, "make 45,451 features"),
        (300, 100, "limit is 20,000"),
        (2, 100, "would take 3,930 MB"),
    ],
)
def test_polynomial_features(columns, power, words):
    table = MANY if columns == 2 else pd.DataFrame(np.ones((1, columns))).add_prefix("x")
    with pytest.raises(NodeError, match=words):
        run_node("polynomial_features", {"power": power}, table=table)


@pytest.mark.parametrize(
    ("count", "settings", "words"),
    [
        (100_000, {}, "'id' has 100,000 categories"),
        (100_000, {"max_categories": 10**9}, "100,000 columns of 100,000 rows"),
        (10_000, {"max_categories": 10**9}, "500,000,000 cells"),
    ],
)
def test_categories(count, settings, words):
    with pytest.raises(NodeError, match=words):
        run_node(
            "one_to_many", {"columns": "id", **settings}, table=MANY.assign(id=MANY.index % count)
        )


@pytest.mark.parametrize(
    ("node", "settings"),
    [
        ("data_generator", {"rows": 10_000_001}),
        ("data_generator", {"classes": 1001}),
        ("kernel_pca", {"components": 10_001}),
        ("kernel_k_medoids", {"clusters": 1001}),
        ("gram_matrix", {"kernel": {"type": "spectrum", "length": 101}}),
        ("gram_matrix", {"kernel": {"type": "subsequence", "length": 101}}),
        ("gram_matrix", {"kernel": {"type": "fisher_markov", "order": 101}}),
        ("gram_matrix", {"kernel": {"type": "weisfeiler_lehman", "iterations": 101}}),
    ],
)
def test_settings(node, settings):
    with pytest.raises(ValidationError, match="less than or equal to"):
        run_node(node, settings)


@pytest.mark.parametrize(
    ("kernel", "limit"),
    [
        ("spectrum", 10**6),
        ("fisher_markov", 10**6),
        ("weisfeiler_lehman", 10**6),
        ("subsequence", 10**4),
    ],
)
def test_the_length_of_a_text(kernel, limit):
    words = f"Row 0 of 'text' has {limit + 1:,} characters, and this kernel's limit is {limit:,}"
    with pytest.raises(NodeError, match=words):
        run_node("one_class_svm", {"kernel": kernel}, table=letters(1, limit + 1))
    model = run_node("one_class_svm", {"kernel": kernel}, table=letters(5, 10)).model
    with pytest.raises(NodeError, match=words):
        run_node("predictor", model=model, table=letters(1, limit + 1))


PATH = "-".join(map(str, range(5000)))


@pytest.mark.parametrize(
    ("kernel", "table"),
    [
        ({"type": "spectrum", "length": 20}, letters(100, 50_000)),
        ({"type": "fisher_markov", "order": 20}, letters(100, 50_000)),
        ({"type": "subsequence"}, letters(50_000, 5)),
        ({"type": "fisher_mixture", "components": 1000}, MANY),
        (
            {"type": "weisfeiler_lehman", "labels": "labels", "iterations": 100},
            pd.DataFrame({"edges": [PATH], "labels": [" ".join(f"{n}:{n}" for n in range(5000))]}),
        ),
    ],
    ids=lambda value: value["type"] if isinstance(value, dict) else "",
)
def test_a_kernel_keeps_to_the_memory_budget(kernel, table):
    with pytest.raises(NodeError, match=r"budget.* 32 MB\. Raise 'memory_mb'"):
        run_node("one_class_svm", {"kernel": kernel, "memory_mb": 32}, table=table)
