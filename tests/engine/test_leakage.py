import pytest

import kernelflow
from tests.support import CROSS_VALIDATION, SEARCH, edited_iris, run_yaml

SCORE = "  score: {type: scorer, inputs: {table: pool}}\n"


def leaks(result, node_id="score"):
    assert result.ok, result
    return [warning for warning in result[node_id].warnings if warning.startswith("Leakage")]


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


def scored_after(nodes, source, predicted="split.test"):
    """A learner on a split of `source`, which is one of `nodes` or the iris reader."""
    return f"""\
nodes:
  read: {{type: csv_reader, settings: {{path: data/iris.csv}}}}
  split: {{type: partitioner, inputs: {{table: {source}}}}}
  learn: {{type: svm_learner, inputs: {{table: split.train}}}}
  predict: {{type: predictor, inputs: {{model: learn, table: {predicted}}}}}
  score: {{type: scorer, inputs: {{table: predict}}}}
{nodes}"""


def test_a_search_that_chose_on_the_test_rows_is_named(examples):
    nodes = """\
  grid:
    type: parameter_search_start
    inputs: {table: split.train}
    settings: {ranges: {tried.overlap_penalty: [1, 10]}}
  tried: {type: svm_learner, inputs: {table: grid}}
  guess: {type: predictor, inputs: {model: tried, table: split.test}}
  judge: {type: scorer, inputs: {table: guess}}
  search: {type: parameter_search_end, inputs: {scores: judge}}
"""
    best = {"learn.overlap_penalty": "${search.tried.overlap_penalty}"}
    (warning,) = leaks(run_yaml(examples, scored_after(nodes, "read"), best))
    assert "'grid' saw 45 of the 45" in warning


def test_a_kernel_pca_before_the_split_is_told_to_move(examples):
    nodes = "  pca: {type: kernel_pca, inputs: {table: read}}"
    (warning,) = leaks(run_yaml(examples, scored_after(nodes, "pca.components")))
    assert "Move 'pca' behind the Partitioner's train output" in warning


def test_group_means_that_are_joined_back_leak(examples):
    nodes = """\
  means: {type: group_by, inputs: {table: read}, settings: {groups: species}}
  join: {type: joiner, inputs: {left: read, right: means}}
"""
    (warning,) = leaks(run_yaml(examples, scored_after(nodes, "join")))
    assert "'means' saw 45 of the 45" in warning


@pytest.mark.parametrize("sides", ["left: read, right: codes", "left: codes, right: read"])
def test_a_lookup_table_on_either_side_is_no_leak(examples, sides):
    nodes = f"""\
  codes:
    type: table_creator
    settings: {{columns: [species, code], rows: [[setosa, 1], [versicolor, 1], [virginica, 2]]}}
  join: {{type: joiner, inputs: {{{sides}}}}}
"""
    assert not leaks(run_yaml(examples, scored_after(nodes, "join")))


def test_support_vectors_are_training_rows(examples):
    (warning,) = leaks(run_yaml(examples, scored_after("", "read", "learn.support_vectors")))
    assert "'learn' saw" in warning
