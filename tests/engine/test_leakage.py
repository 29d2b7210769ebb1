import pytest

import kernelflow
from tests.support import CROSS_VALIDATION, SEARCH, edited_iris, run_yaml

SCORE = "  score: {type: scorer, inputs: {table: pool}}\n"


def leaks(result, node_id="score"):
    assert result.ok, result
    return [warning for warning in result[node_id].warnings if warning.startswith("Leakage")]


def test_normalizing_before_the_split_names_the_normalizer(examples):
    path = edited_iris(
        examples,
        ("{table: read}", "{table: normalize}"),
        ("{table: split.train}", "{table: read}"),
        ("{table: normalize.table}", "{table: split.train}"),
        ("table: normalize_test}", "table: split.test}"),
    )
    (warning,) = leaks(kernelflow.load(path).run())
    assert "'normalize' saw 45 of the 45 scored rows" in warning
    assert "behind the Partitioner's train output" in warning


def test_scoring_the_training_rows_names_the_learner(examples):
    path = edited_iris(examples, ("table: normalize_test}", "table: normalize}"))
    (warning,) = leaks(kernelflow.load(path).run())
    assert "'learn' saw 105 of the 105" in warning
    assert "predict its test part" in warning


def test_a_second_reader_of_the_same_file_is_no_way_round(examples):
    again = "  again: {type: csv_reader, settings: {path: data/iris.csv}}\n  score:"
    path = edited_iris(examples, ("split.test", "again"), ("  score:", again))
    assert "'learn' saw 105 of the 150" in leaks(kernelflow.load(path).run())[0]


def test_rows_of_another_file_are_new_whatever_their_ids(examples):
    (examples / "new.csv").write_text(
        (examples / "data" / "iris.csv").read_text().replace("5.", "6.")
    )
    other = "  other: {type: csv_reader, settings: {path: new.csv}}\n  score:"
    path = edited_iris(examples, ("split.test", "other"), ("  score:", other))
    assert not leaks(kernelflow.load(path).run())


@pytest.mark.parametrize(
    "text", [CROSS_VALIDATION, SEARCH.replace("{scores: pool}", "{scores: score}")]
)
def test_a_sound_cross_validation_has_no_leak(examples, text):
    result = run_yaml(examples, text + SCORE)
    assert not leaks(result)
    assert not result["pool"].warnings


def test_a_normalizer_before_the_loop_leaks_into_every_fold(examples):
    early = "  early: {type: normalizer, inputs: {table: read}}\n"
    text = CROSS_VALIDATION.replace("{table: read}", "{table: early}") + early + SCORE
    (warning,) = leaks(run_yaml(examples, text))
    assert "Move 'early' behind the X-Partitioner's train output" in warning


def test_a_leak_inside_the_loop_is_told_at_its_end(examples):
    result = run_yaml(examples, CROSS_VALIDATION.replace("folds.test", "folds.train"))
    assert "In fold 1 and 3 more: Leakage: 'learn' saw" in result["pool"].warnings[0]


def test_scoring_rows_that_the_search_chose_on_names_the_search(examples):
    text = (
        SEARCH
        + """\
  split: {type: partitioner, inputs: {table: read}}
  final:
    type: svm_learner
    inputs: {table: split.train}
    settings: {overlap_penalty: "${search.learn.overlap_penalty}"}
  test: {type: predictor, inputs: {model: final, table: split.test}}
  score: {type: scorer, inputs: {table: test}}
"""
    )
    (warning,) = leaks(run_yaml(examples, text))
    assert "'grid' saw 45 of the 45" in warning
