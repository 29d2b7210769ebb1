"""The `vector` column type: its cells, and its way through files, scripts and loops."""

import json
import pickle
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from scipy import sparse

from kernelflow.caching.disk_cache import DiskCache
from kernelflow.caching.product import Product
from kernelflow.extend import FileError, NodeError, Table
from kernelflow.extend.provisional import VectorArray, computable_numbers, export_table, table_of
from kernelflow.scripting.exchange import read_frame, write_frame
from kernelflow.tables.export_parts import export_parts
from kernelflow.tables.frames import digest_of
from kernelflow.tables.vectors import ArrowVectors
from tests.support import load_yaml, run_node

CELLS = [{"free": 0.5, 'a "b"': -2.0}, None, {}, {"żółw": 1 / 3}, {"free": 0.5, 'a "b"': -2.0}]
FRAME = pd.DataFrame({"n": range(5), "bag": pd.array(CELLS, "vector")})


def cells_of(frame, name="bag"):
    return [None if pd.isna(cell) else cell.to_dict() for cell in frame[name]]


def test_rows_are_taken_as_from_a_dense_matrix():
    dense = sparse.random_array((30, 8), density=0.3, rng=0).toarray()
    vectors = VectorArray(dense, list("abcdefgh"))
    places = np.array([4, -1, 4, 29, 0, -1])
    taken = vectors.take(places, allow_fill=True)
    np.testing.assert_equal(taken.matrix.toarray(), dense[places] * (places >= 0)[:, None])
    np.testing.assert_equal(taken.isna(), places < 0)
    np.testing.assert_equal(vectors[::-2][1:].matrix.toarray(), dense[::-2][1:])
    assert vectors.nbytes > 12 * np.count_nonzero(dense) > taken.nbytes


def test_a_matrix_is_tidied_but_not_changed():
    matrix = sparse.csr_array(([1.0, 0.0, 2.0, 3.0], [2, 1, 0, 2], [0, 4]), shape=(1, 3))
    assert VectorArray(matrix, ["a", "b", "c"])[0].to_dict() == {"c": 4, "a": 2}
    assert matrix.data.tolist() == [1, 0, 2, 3]
    for names in (["a", "b"], ["a", "b", "a"]):
        with pytest.raises(ValueError, match="dimension"):
            VectorArray(matrix, names)


def test_tables_are_stacked_by_the_names_of_dimensions():
    other = pd.DataFrame({"bag": VectorArray([[1, 2]], ["new", "free"])})
    both = run_node("concatenate", first=FRAME, second=other).table
    assert cells_of(both) == [*CELLS, {"new": 1, "free": 2}]
    lacking = run_node("concatenate", first=FRAME[["n"]], second=FRAME).table
    assert cells_of(lacking) == [None] * 5 + CELLS


def test_pandas_compares_counts_and_assigns_cells():
    frame = FRAME.copy()
    assert (frame["bag"] == frame["bag"][::-1].array).tolist() == [True, False, True, False, True]
    assert frame["bag"].nunique() == 3
    assert frame.groupby("bag", sort=False)["n"].sum().tolist() == [4, 2, 3]
    assert run_node("duplicate_row_filter", {"columns": ["bag"]}, table=frame).metrics["rows"] == 4
    frame.loc[0, "bag"] = np.nan
    assert cells_of(frame) == [None, *CELLS[1:]]
    assert cells_of(FRAME) == CELLS


def test_a_cell_shows_its_largest_values():
    frame = pd.DataFrame({"bag": VectorArray([[0.1, 0, -3, 2 / 3, 0.2]], [*"abc", "d ", "e"])})
    assert "{c: -3, 'd ': 0.667, e: 0.2, +1 more}" in repr(frame)
    assert "+1 more" in Table(frame)._repr_html_()


def test_vectors_survive_the_disk_a_cluster_a_script_and_parquet(tmp_path):
    table = Table(FRAME).take(np.array([3, 1, 0, 2]))
    disk = DiskCache(tmp_path)
    disk.save("0" * 64, Product({"table": table}, {}, (), 0))
    write_frame(table.to_pandas(), tmp_path, "frame")
    assert export_table(table, tmp_path / "whole.parquet") == []
    assert (
        export_parts([table.take(slice(2)), table.take(slice(2, 4))], tmp_path / "p.parquet") == []
    )
    for frame in (
        disk.load("0" * 64).outputs["table"].to_pandas(),
        pickle.loads(pickle.dumps(table)).to_pandas(),
        table_of(read_frame(tmp_path, "frame"), print).to_pandas(),
        run_node("parquet_reader", {"path": tmp_path / "whole.parquet"}).table,
        run_node("parquet_reader", {"path": tmp_path / "p.parquet"}).table,
    ):
        assert cells_of(frame) == cells_of(table.to_pandas())
        assert frame["bag"].array.dimensions.equals(FRAME["bag"].array.dimensions)


def test_parts_with_other_dimensions_are_not_written_under_the_first_ones(tmp_path):
    parts = (Table(pd.DataFrame({"bag": pd.array([{name: 1}], "vector")})) for name in "ab")
    with pytest.raises(NodeError, match="Write a CSV file instead"):
        export_parts(parts, tmp_path / "parts.parquet")


def test_only_its_own_rows_are_pickled():
    vectors = VectorArray(np.ones((1000, 20)), map(str, range(20)))
    assert len(pickle.dumps(vectors[:10])) < len(pickle.dumps(vectors)) / 20


def test_the_digest_knows_values_names_and_gaps():
    cells = [{"a": 1}, {"a": 2}, {"b": 1}, {}, None, {"a": 1}]
    digests = [digest_of(Table(pd.DataFrame({"bag": pd.array([one], "vector")}))) for one in cells]
    assert len(set(digests)) == 5
    assert digests[0] == digests[-1]


@pytest.mark.parametrize("place", [2, -1, None])
def test_a_parquet_file_with_an_entry_outside_its_dimensions_is_refused(tmp_path, place):
    kind = ArrowVectors(["a", "b"])
    column = kind.wrap_array(pa.array([[{"dimension": place, "value": 1.0}]], kind.storage_type))
    pq.write_table(pa.table({"bag": column}), tmp_path / "bad.parquet")
    with pytest.raises(FileError, match=r"damaged.*outside its dimensions"):
        run_node("parquet_reader", {"path": tmp_path / "bad.parquet"})


def test_other_formats_get_json_and_a_warning(tmp_path):
    database = {"connection": f"sqlite:///{tmp_path / 'out.db'}", "table_name": "rows"}
    for warnings in (
        run_node("csv_writer", {"path": tmp_path / "out.csv"}, table=FRAME).warnings,
        run_node("excel_writer", {"path": tmp_path / "out.xlsx"}, table=FRAME).warnings,
        run_node("sql_writer", database, table=FRAME).warnings,
        *export_parts([Table(FRAME)], tmp_path / "parts.csv"),
    ):
        assert "'bag' were written as JSON text" in warnings
    with closing(sqlite3.connect(tmp_path / "out.db")) as connection:
        stored = pd.read_sql("select * from rows", connection)
    sheet = pd.read_excel(tmp_path / "out.xlsx", engine="calamine")
    for frame in (stored, sheet, *(pd.read_csv(tmp_path / n) for n in ("out.csv", "parts.csv"))):
        assert [None if pd.isna(text) else json.loads(text) for text in frame["bag"]] == CELLS


def test_a_script_reads_and_makes_vectors(tmp_path):
    workflow = load_yaml(
        tmp_path,
        """
        nodes:
          read: {type: table_creator, settings: {columns: [n], rows: [[1]]}}
          script:
            type: python_script
            inputs: {table: read}
            settings:
              code: |
                import pandas as pd
                output = table.assign(
                    total=table["bag"].array.matrix.sum(axis=1),
                    own=pd.array([{"n": n} for n in table["n"]], dtype="vector"),
                )
        """,
    )
    table = workflow.run(tables={"read": FRAME}, allow_scripts=True)["script"].outputs["table"]
    assert cells_of(table.to_pandas()) == CELLS
    assert not table.schema["bag"].prepared_by
    assert table.column("total").tolist() == [-1.5, 0, 0, 1 / 3, -1.5]
    assert cells_of(table.to_pandas(), "own")[:2] == [{}, {"n": 1}]


def test_a_loop_pools_vectors_whose_dimensions_differ_by_fold(tmp_path):
    workflow = load_yaml(
        tmp_path,
        """
        nodes:
          read: {type: table_creator, settings: {columns: [text, kind], rows: [[a, b]]}}
          folds:
            type: x_partitioner
            inputs: {table: read}
            settings: {folds: 2, sampling: linear}
          words:
            type: text_vectorizer
            inputs: {table: folds.train}
            settings: {column: text, weighting: counts, norm: none}
          apply: {type: apply, inputs: {model: words.model, table: folds.test}}
          learn: {type: svm_learner, inputs: {table: words}}
          predict: {type: predictor, inputs: {model: learn, table: apply}}
          pool: {type: x_aggregator, inputs: {table: predict}}
        """,
    )
    rows = pd.DataFrame({"text": ["aa zz", "yy", "zz zz", "bb yy"], "kind": list("pqpq")})
    pooled = workflow.run(tables={"read": rows})["pool"].outputs["table"].to_pandas().sort_index()
    assert cells_of(pooled, "text (vector)") == [{"zz": 1}, {"yy": 1}, {"zz": 2}, {"yy": 1}]


def test_a_node_that_picks_numbers_says_that_it_passes_over_vectors(tmp_path):
    workflow = load_yaml(
        tmp_path,
        """
        nodes:
          read: {type: table_creator, settings: {columns: [n], rows: [[1]]}}
          scale: {type: normalizer, inputs: {table: read}}
          told: {type: normalizer, inputs: {table: read}, settings: {exclude: [bag]}}
          chosen: {type: normalizer, inputs: {table: read}, settings: {columns: [n]}}
        """,
    )
    result = workflow.run(tables={"read": FRAME})
    assert "passes over 'bag'. Set 'columns'" in result["scale"].warnings[0]
    assert result["told"].warnings == result["chosen"].warnings == []
    assert cells_of(result["scale"].outputs["table"].to_pandas()) == CELLS


@pytest.mark.parametrize(
    ("type_name", "settings"),
    [
        ("math_formula", {"formula": "bag + 1"}),
        ("rule_engine", {"rules": '$bag$ > 1 => "a"'}),
        ("missing_value", {"per_column": {"bag": "most_frequent"}}),
        ("random_forest_learner", {"target": "n"}),
        ("linear_regression_learner", {"target": "n", "features": ["bag"]}),
    ],
)
def test_a_refusal_names_the_column(type_name, settings):
    with pytest.raises(NodeError, match=r"'bag' holds vectors|vectors of 'bag'"):
        run_node(type_name, settings, table=FRAME)


def test_vectors_are_never_taken_for_numbers():
    with pytest.raises(NodeError, match="'bag' holds vectors"):
        computable_numbers(Table(FRAME), ["n", "bag"])


def test_a_missing_vector_is_kept_or_its_row_removed():
    assert (
        cells_of(run_node("missing_value", {"text": "most_frequent"}, table=FRAME).table) == CELLS
    )
    assert len(run_node("missing_value", {"numbers": "remove_row"}, table=FRAME).table) == 4
