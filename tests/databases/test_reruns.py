"""A rerun asks the database again, and reuses what the same rows have given before."""

import pytest

from tests.support import SEARCH, command, data, load_yaml

SORT = "  sort: {type: sorter, inputs: {table: read}, settings: {columns: [name]}}\n"


def names(result):
    return result["sort"].outputs["table"].column("name").tolist()


def test_a_second_run_follows_the_database(database, executions):
    workflow = database.reader("SELECT name FROM pets ORDER BY id", SORT)
    assert names(workflow.run()) == names(workflow.run()) == ["50% cat", "O'Malley", "Rex"]
    assert executions == {"read": 2, "sort": 1}
    database.sql("UPDATE pets SET name = 'Max' WHERE id = 1")
    assert names(workflow.run(only="sort")) == ["50% cat", "Max", "O'Malley"]
    database.sql("DROP TABLE pets")
    assert [one.state for one in workflow.run().values()] == ["failed", "skipped"]


def test_so_does_a_run_with_a_cache_folder(sqlite, executions, monkeypatch):
    monkeypatch.chdir(sqlite.folder)
    sqlite.reader("SELECT name FROM pets", SORT)

    def exported():
        done = command("run", "w.yaml", "--cache", "kept", "--export", "sort=out.csv")
        assert done.exit_code == 0, done.output
        return (sqlite.folder / "out.csv").read_text()

    assert exported() == exported()
    assert executions == {"read": 2, "sort": 1}
    assert len(list((sqlite.folder / "kept").iterdir())) == 1
    sqlite.sql("DELETE FROM pets WHERE id > 1")
    assert exported() == "name\nRex\n"


def test_a_wrong_column_is_found_once_the_rows_are_there(sqlite):
    workflow = sqlite.reader("SELECT name AS nmae FROM pets", SORT)
    assert workflow.validate() == []
    assert "Did you mean 'nmae'?" in workflow.run()["sort"].error


def test_a_reader_can_wait_for_a_writer_which_runs_once(sqlite):
    text = """
    nodes:
      rows: {type: data_generator, settings: {rows: 10}}
      write:
        type: sql_writer
        inputs: {table: rows}
        settings: {connection: 'sqlite:///shop.db', table_name: points, if_exists: append}
      read:
        type: sql_reader
        settings: {connection: 'sqlite:///shop.db', query: 'SELECT * FROM points -- ${write.rows}'}
    """
    workflow = load_yaml(sqlite.folder, text)
    assert [workflow.run()["read"].metrics["rows"] for _ in range(2)] == [10, 20]


FROM_IRIS = (
    "{type: sql_reader, settings: {connection: 'sqlite:///shop.db', query: SELECT * FROM iris}}"
)
TUNER = f"""\
nodes:
  read: {FROM_IRIS}
  learn: {{type: naive_bayes_learner, inputs: {{table: read}}}}
  test: {{type: test_and_score, inputs: {{models: [learn]}}, settings: {{folds: 2}}}}
"""
LOOP = """\
nodes:
  points: {type: data_generator}
  read: %s
  folds: {type: x_partitioner, inputs: {table: points}, settings: {folds: 2}}
  learn: {type: naive_bayes_learner, inputs: {table: folds.train}}
  both: {type: concatenate, inputs: {first: folds.test, second: read}}
  predict: {type: predictor, inputs: {model: learn, table: both}}
  pool: {type: x_aggregator, inputs: {table: predict}}
"""


@pytest.fixture
def iris(sqlite):
    assert sqlite.write(data("iris")[::5], table_name="iris").error is None
    return sqlite


def test_a_search_resumes_on_the_same_rows_and_starts_anew_on_others(iris, executions):
    text = SEARCH.replace("{type: csv_reader, settings: {path: data/iris.csv}}", FROM_IRIS)
    text = text.replace("[0.01, 1, 300]", "[1]").replace("folds: 4", "folds: 2")

    def run(text):
        executions.clear()
        result = load_yaml(iris.folder, text, cache=iris.folder / "kept").run()
        assert result.ok, result
        return result["pool"].outputs["table"].row_ids.size, executions["learn"]

    rows, fits = run(text)
    assert (rows, fits > 0) == (30, True)
    assert run(text) == (30, 0)
    assert (
        0 < run(text.replace("[1]", "[1, 2]"))[1] <= fits
    )  # Twice the trials, half of them known.
    iris.sql("DELETE FROM iris WHERE rowid = 1")
    assert run(text) == (29, fits)


def test_a_replayer_follows_the_database(iris):
    workflow = load_yaml(iris.folder, TUNER)
    before = workflow.run()["test"]
    assert workflow.run()["test"].product is before.product
    iris.sql("DELETE FROM iris WHERE rowid = 1")
    assert len(workflow.run()["test"].outputs["predictions"]) == 29


def test_so_does_a_loop_that_takes_the_rows_from_the_side(iris):
    reader = FROM_IRIS.replace("SELECT * FROM iris", "'SELECT * FROM points'")
    workflow = load_yaml(iris.folder, LOOP % reader)
    points = workflow.run(only="points")["points"].outputs["table"].to_pandas()
    for count in (3, 1):
        iris.write(points[:count], table_name="points", if_exists="replace")
        assert len(workflow.run()["pool"].outputs["table"]) == len(points) + 2 * count


def test_a_reader_inside_a_loop_is_refused(iris):
    reader = FROM_IRIS.replace("SELECT * FROM iris", "'SELECT ${learn.rows}'")
    problems = load_yaml(iris.folder, LOOP % reader).validate()
    assert "cannot be inside a loop" in " ".join(one.message for one in problems)
