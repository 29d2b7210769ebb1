"""The Text Vectorizer, against scikit-learn's."""

import unicodedata

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

import kernelflow
from kernelflow.extend import NodeError
from kernelflow.model_file import read_model, write_model
from kernelflow_nodes.evaluation.folds import random_folds
from kernelflow_nodes.prepare.text import counting
from tests.modelling.studies import frame_of, ran
from tests.support import data, run_node

DEFINITIONS = data("definitions")
ODD = [
    "Żółw, ŻÓŁW und Straße—STRASSE",
    "ΟΔΟΣ οδος «Москва» 2½ x²",
    "",
    " \t two  spaces\nand_a line\u00a0\u2003end ",
    "東京タワー、東京。 ok😀ok",
    "a",
    "it's 3.14, isn't it\0really?",
]
TRAIN = [*ODD, *DEFINITIONS["definition"][:150]]
TEST = [*DEFINITIONS["definition"][150:400], *ODD[::-1]]


def texts(cells):
    return pd.DataFrame({"text": pd.array(cells, "str")})


def vectorized(cells, **settings):
    return run_node("text_vectorizer", {"column": "text", **settings}, table=texts(cells))


def words_of(result):
    return [None if pd.isna(one) else one.to_dict() for one in result.table["text (vector)"]]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {}),
        ({"longest_ngram": 3, "norm": "l1"}, {"ngram_range": (1, 3), "norm": "l1"}),
        ({"shortest_ngram": 2, "lowercase": False}, {"ngram_range": (2, 2), "lowercase": False}),
        ({"unit": "characters"}, {"analyzer": "char", "ngram_range": (1, 3)}),
        ({"min_documents": 2, "max_share": 0.1}, {"min_df": 2, "max_df": 0.1}),
        ({"weighting": "log_tf_idf"}, {"sublinear_tf": True}),
        ({"weighting": "counts", "norm": "none"}, {"use_idf": False, "norm": None}),
        ({"weighting": "binary"}, {"use_idf": False, "binary": True}),
        ({"shortest_word": 1}, {"token_pattern": r"\w+"}),
    ],
)
def test_it_gives_what_scikit_learn_gives(monkeypatch, tmp_path, ours, theirs):
    monkeypatch.setattr(counting, "_BYTES_AT_ONCE", 3000)
    fitted, peer = vectorized(TRAIN, **ours), TfidfVectorizer(**theirs).fit(TRAIN)
    write_model(fitted.model, tmp_path / "model")
    saved = read_model(tmp_path / "model")
    assert saved.stamp == fitted.model.stamp
    applied = (run_node("apply", model=saved, table=texts(some)) for some in (TEST, ODD))
    for result, cells in zip((fitted, *applied), (TRAIN, TEST, ODD), strict=True):
        found = result.table["text (vector)"].array
        assert found.dimensions.tolist() == peer.get_feature_names_out().tolist()
        assert abs(found.matrix - peer.transform(cells)).max() < 1e-14


def test_marks_stay_in_their_words_and_accents_have_one_spelling():
    cells = ["हिन्दी भाषा", "café " + unicodedata.normalize("NFD", "CAFÉ")]
    found = words_of(vectorized(cells, weighting="counts", norm="none"))
    assert found == [{"हिन्दी": 1, "भाषा": 1}, {"café": 2}]


def test_a_missing_text_stays_missing_and_does_not_count():
    with_gap, without = vectorized(["red fox", None, "red", ""]), vectorized(["red fox", "red", ""])
    first, *others = words_of(without)
    assert words_of(with_gap) == [first, None, *others]
    assert others == [{"red": 1}, {}]
    for cells, expected in (([None], [None]), ([], []), (["?"], [{}])):
        assert words_of(run_node("apply", model=without.model, table=texts(cells))) == expected


def test_it_warns_of_texts_without_a_known_term():
    fitted = vectorized(["red fox", "blue fox"])
    assert not fitted.warnings
    found = run_node("apply", model=fitted.model, table=texts(["red hen", "grüne Henne"]))
    assert "no known term in 1 row of 2 (row 1)" in found.warnings


def test_max_terms_keeps_those_that_most_texts_have():
    found = vectorized(["zz zz zz yy xx", "yy ww xx", "yy ww"], max_terms=2)
    assert found.model.terms.tolist() == ["ww", "yy"]


@pytest.mark.parametrize(
    ("cells", "settings", "message"),
    [
        ([None, "a"], {}, "No text in 'text' has a term"),
        (["one two"], {"shortest_ngram": 4}, "No text in 'text' has a term"),
        (["one", "two"], {"min_documents": 2}, "Lower 'min_documents'"),
        (["one"], {"shortest_ngram": 2, "longest_ngram": 1}, "at least 'shortest_ngram'"),
    ],
)
def test_a_refusal_has_a_cure(cells, settings, message):
    with pytest.raises(NodeError, match=message):
        vectorized(cells, **settings)


def test_it_is_fitted_in_each_fold_and_travels_with_the_model(tmp_path):
    rows = DEFINITIONS[DEFINITIONS["topic"].isin(["food", "body"])][:120].reset_index(drop=True)
    nodes = {
        "words": ("text_vectorizer", "read", {"column": "definition"}),
        "learn": ("svm_learner", "words", {"kernel": "linear", "tolerance": 1e-7}),
        "compare": ("test_and_score", {"models": ["learn"]}, {"folds": 3}),
        "save": ("model_writer", {"model": "compare.model"}, {"path": "m.kfmodel"}),
    }
    # The texts come last, and yet the topic is the target.
    run = ran(tmp_path, nodes, read=rows[["topic", "definition"]])
    assert not run["learn"].warnings
    peer = make_pipeline(TfidfVectorizer(), SVC(kernel="linear", tol=1e-7))
    folds = random_folds(len(rows), 3, 42)
    splits = [(np.flatnonzero(folds != k), np.flatnonzero(folds == k)) for k in range(3)]
    expected = cross_val_predict(
        peer, rows["definition"], rows["topic"], cv=splits, method="decision_function"
    )
    found = frame_of(run, "compare", "predictions")["Decision (topic=food) [learn]"]
    np.testing.assert_allclose(found, expected, atol=1e-5)

    new = pd.DataFrame({"definition": ["a sweet sauce made of cream", "a nerve of the arm"]})
    served = kernelflow.load_model(tmp_path / "m.kfmodel").predict(new, decision_values=True)
    expected = peer.fit(rows["definition"], rows["topic"]).decision_function(new["definition"])
    np.testing.assert_allclose(served["Decision (topic=food)"], expected, atol=1e-5)
