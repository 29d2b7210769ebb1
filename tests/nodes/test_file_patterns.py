"""A reader's path may stand for several files."""

import pandas as pd
import pytest

import kernelflow
from kernelflow import NodeError
from kernelflow.registry import node_class
from tests.support import command, load_yaml, run_node

READ = "nodes:\n  read: {type: csv_reader, settings: {path: sales/*.csv, file_column: file}}\n"
WRITE = "  write: {type: csv_writer, inputs: {table: read}, settings: {path: %s}}\n"


def save(folder, **texts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    return {"path": folder / "*.csv"}


@pytest.mark.parametrize("reader", ["csv", "excel", "parquet", "libsvm", "json", "arff"])
def test_every_reader_stacks_its_files_in_order(tmp_path, reader):
    suffix = reader.replace("excel", "xlsx")
    for name, value in [("b", 3.5), ("a", 1.5), (".draft", 9.5), ("~$a", 9.5)]:
        path, rows = tmp_path / f"{name}.{suffix}", pd.DataFrame({"x1": value, "label": [0, 1]})
        if reader == "json":
            rows.to_json(path, orient="records")
        elif reader == "arff":
            head = "@relation r\n@attribute x1 real\n@attribute label real\n@data\n"
            path.write_text(head + rows.to_csv(index=False, header=False))
        else:
            run_node(f"{reader}_writer", {"path": path}, table=rows)
    found = run_node(f"{reader}_reader", {"path": tmp_path / f"*.{suffix}", "file_column": "file"})
    names = [f"{name}.{suffix}" for name in "aabb"]
    expected = pd.DataFrame({"file": names, "x1": [1.5, 1.5, 3.5, 3.5], "label": [0, 1, 0, 1]})
    pd.testing.assert_frame_equal(found.table, expected)
    assert (found.metrics["files"], found.metrics["rows"], found.warnings) == (2, 4, "")


def test_each_file_is_read_as_it_was_saved(tmp_path):
    path = save(tmp_path, a="x,k\n1.5,u\n", b="k;x\nv;2,5\n", c="x,k\n", d="x,z\n3,1\n")
    found = run_node("csv_reader", path)
    assert found.table[["x", "k"]].fillna("").to_numpy().tolist() == [
        [1.5, "u"],
        [2.5, "v"],
        [3, ""],
    ]
    assert "'c.csv': The table has column names but no rows" in found.warnings
    assert "Not every file has 'k', 'z'" in found.warnings
    assert node_class("csv_reader")(**path).preview().facts["Files"].startswith("'a.csv', 'b.csv'")


def test_a_feature_that_one_sparse_file_lacks_is_zero(tmp_path):
    found = run_node("libsvm_reader", save(tmp_path, a="1 1:5\n", b="2 0:1 2:7\n")).table
    assert found.to_dict("list") == {"x0": [0, 1], "x1": [5, 0], "x2": [0, 7], "label": [1, 2]}


@pytest.mark.parametrize(
    ("second", "settings", "words"),
    [
        ("zip,n\n01234,1\n", {}, "number in 'a.csv' and text in 'b.csv'.*'column_types'"),
        ("zip,n\n1,1\n2,2\n3,3,3\n4,4\n5,5\n", {}, "'b.csv': Line 4 "),
        ("zip,n\n1,1\n", {"file_column": "n"}, "has a column 'n' already"),
    ],
)
def test_a_fault_names_its_file(tmp_path, second, settings, words):
    with pytest.raises(NodeError, match=words):
        run_node("csv_reader", save(tmp_path, a="zip,n\n99999,1\n", b=second) | settings)


def test_folders_and_names_that_look_like_patterns(tmp_path):
    top = tmp_path / "data [2024]"
    save(top / "cats", **{"a[12]": "x\n1\n", "a1": "x\n2\n"})
    save(top / "dogs" / "old", a2="x\n3\n")

    def files(pattern):
        return list(run_node("csv_reader", {"path": top / pattern, "file_column": "f"}).table["f"])

    assert files("cats/a[12].csv") == ["a[12].csv"]
    assert files("**/a?.csv") == ["cats/a1.csv", "dogs/old/a2.csv"]
    with pytest.raises(NodeError, match="No file matches"):
        files("*.csv")


def test_the_cache_follows_the_files(tmp_path, executions):
    folder = tmp_path / "sales"
    save(folder, a="x\n1\n")
    load_yaml(tmp_path, READ)

    def rows():
        run = kernelflow.load(tmp_path / "w.yaml", cache=tmp_path / "cache").run()
        return run["read"].outputs["table"].to_pandas().to_numpy().tolist()

    assert (rows(), rows(), executions["read"]) == ([["a.csv", 1]], [["a.csv", 1]], 1)
    save(folder, b="x\n2\n")
    assert rows() == [["a.csv", 1], ["b.csv", 2]]
    save(folder, b="x\n30\n")
    (folder / "a.csv").rename(folder / "c.csv")
    assert rows() == [["b.csv", 30], ["c.csv", 1]]


def test_nothing_is_written_where_the_pattern_would_read_it(tmp_path):
    save(tmp_path / "sales", a="x\n1\n")
    for path, words in [("a.csv", "is read by 'read'"), ("all.csv", "matches the pattern")]:
        [problem] = load_yaml(tmp_path, READ + WRITE % f"sales/{path}").validate()
        assert words in str(problem)
    assert not load_yaml(tmp_path, READ + WRITE % "sales/out/all.csv").validate()
    export = f"read={tmp_path / 'sales' / 'all.csv'}"
    assert "matches the pattern" in command("run", tmp_path / "w.yaml", "--export", export).output
