"""A script's process: what it is given, what it gives back, and how it ends."""

import json
import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from textwrap import dedent

import numpy as np
import pandas as pd
import pytest

import kernelflow
from kernelflow.errors import NodeError
from kernelflow.extend import Context
from kernelflow.planning.planner import make_plan
from kernelflow.running.cluster import spreader_for
from kernelflow.running.runner import run_plan
from kernelflow.scripting import child, process
from kernelflow.workflow_file import read_workflow
from tests.scripts.scripting import family, node, script, write
from tests.support import command


def test_frames_variables_and_the_folder_reach_a_process_of_its_own(tmp_path, monkeypatch):
    given = pd.DataFrame(
        {
            "x": [0.1, np.nan, np.inf],
            "whole": pd.array([2**62 + 1, None, 3], "Int64"),
            "naïve 花": pd.array(["a", None, ""], "str"),
            "flag": pd.array([True, None, False], "boolean"),
            "when": pd.to_datetime(["2024-03-31 03:00", None, "1999-01-01 00:00"], utc=True),
        },
        index=[7, 3, 5],
    )
    code = """
        import os, random
        import numpy as np
        print(os.getpid(), len(table_2), table_3.index.name, random.random(), np.random.rand())
        price = 3
        print(f"${price}", variables, open("note.txt").read(), open("named.txt").read())
        open("own.txt", "w").close(), open("own.txt").read()
        table_2.iloc[0, 0] = -1
        output = table.assign(kind=table["naïve 花"].astype("category"), mixed=[1, "b", 2.5])
    """
    for name in ("pandas", "random", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('shadowed')")
    (tmp_path / "note.txt").write_text("花", encoding="utf-8")
    (tmp_path / "named.txt").write_text("2")
    monkeypatch.chdir(tmp_path)
    inputs = {"table": "given", "table_2": "read", "table_3": "read"}
    variables = {"text": "${text}", "rows": "${read.rows}"}
    path = write(
        tmp_path,
        variables={"price": 9, "text": "'); 1 / 0 #"},
        given=node("csv_reader", {}),
        own=script(dedent(code), inputs, variables=variables, reads="named.*", seed=7),
    )
    result = kernelflow.load(path).run(tables={"given": given}, allow_scripts=True)
    assert result.ok, result["own"].printed
    first, second = result["own"].printed.splitlines()
    pid, *rest = first.split()
    assert int(pid) != os.getpid()
    assert rest == ["150", "row_id_3", "0.32383276483316237", str(np.random.RandomState(7).rand())]
    assert second == """$3 {'text': "'); 1 / 0 #", 'rows': 150} 花 2"""
    table = result["own"].outputs["table"]
    expected = given.assign(kind=given["naïve 花"], mixed=["1", "b", "2.5"])
    pd.testing.assert_frame_equal(table.to_pandas(), expected, check_exact=True)
    assert table.origins.tolist() == result["given"].outputs["table"].origins.tolist()
    assert [one.name for one in table.schema if one.prepared_by] == ["kind", "mixed"]
    assert result["read"].outputs["table"].to_pandas().iloc[0, 0] == 5.1
    mixed, unwatched = result["own"].warnings
    assert "'mixed' holds values of type" in mixed
    assert "read 'note.txt', and" in unwatched


def test_a_result_is_keyed_by_the_folder_and_the_files_that_it_reads(tmp_path):
    def key(folder, content):
        folder.mkdir(exist_ok=True)
        (tmp_path / "a.txt").write_text(content)
        path = write(folder, own=script("output = table", reads=str(tmp_path / "*.txt")))
        return make_plan(read_workflow(path)).steps["own"].key

    keys = [key(tmp_path / name, text) for name, text in ("a1", "a2", "b1", "a1")]
    assert len(set(keys)) == 3
    assert keys[0] == keys[-1]


def test_prints_stay_text_spare_the_json_and_come_from_the_cache_too(tmp_path):
    code = """
        import os, sys
        import pandas as pd
        open("runs", "a").write("x")
        print("\\x1b[2J<b>out</b>")
        print("err", file=sys.stderr)
        os.write(1, b"raw \\xff")
        output = pd.DataFrame({"a": [1]})
    """
    path = write(tmp_path, own=script(dedent(code), None))
    for _ in range(2):
        done = command("run", path, "--allow-scripts", "--json", "-q", "--cache", tmp_path / "c")
        assert json.loads(done.stdout)["nodes"]["own"]["printed"] == "\x1b[2J<b>out</b>\nerr\nraw �"
        assert done.stderr == "own | \\x1b[2J<b>out</b>\nown | err\nown | raw �\n"
    result = kernelflow.load(path, cache=tmp_path / "c").run(allow_scripts=True)
    assert "&lt;b&gt;out" in result._repr_html_()
    for arguments in (["inspect", path, "own"], ["report", path, "-o", tmp_path / "r.html"]):
        done = command(*arguments, "--allow-scripts", "--cache", tmp_path / "c")
        assert (done.exit_code, "own | err" in done.stderr) == (0, True)
    assert (tmp_path / "runs").read_text() == "x"


def test_an_error_names_its_line_and_a_sudden_end_fails_only_its_node(tmp_path):
    path = write(
        tmp_path,
        wrong=script("def width(rows):\n    return rows['widht']\nprint('so far')\nwidth(table)"),
        sudden=script("import os\nprint('last words')\nos._exit(0)"),
        after=node("normalizer", {"table": "sudden"}),
        other=node("normalizer", {"table": "read"}),
    )
    result = kernelflow.load(path).run(allow_scripts=True)
    assert result["wrong"].error.endswith("node 'wrong': Line 2: KeyError: 'widht'.")
    assert result["wrong"].printed.startswith("so far\nTraceback")
    assert 'File "script.py", line 4, in <module>\n    width(table)' in result["wrong"].printed
    assert "runpy" not in result["wrong"].printed
    assert "ended with exit status 0 before it gave a result" in result["sudden"].error
    assert result["sudden"].printed == "last words\n"
    assert (result["after"].state, result["other"].state) == ("skipped", "executed")


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("\nraise SystemExit", "SystemExit. Let the script run to its end"),
        ("\ntable_2", "'table_2' is not defined. The inputs are"),
        ("\nimport beside_it", 'sys.path.append(".")'),
        ("\nimport nowhere_at_all", "Install it for the Python"),
        ("\nx = (", "SyntaxError: '(' was never closed."),
    ],
)
def test_common_errors_come_with_their_cure(tmp_path, monkeypatch, code, said):
    (tmp_path / "beside_it.py").touch()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [one for one in sys.path if one not in ("", ".")])
    with pytest.raises((Exception, SystemExit)) as raised:
        exec(compile(code, "its file", "exec"), {})
    message, line = child.explained(raised.value, "its file")
    assert (said in message, line) == (True, 2)


@pytest.mark.parametrize(
    ("names", "said"),
    [
        ({}, "Assign a DataFrame to 'output'"),
        ({"output": pd.Series([1])}, "to_frame"),
        ({"output": None}, "of type NoneType"),
        ({"output": pd.DataFrame({"a": [[1]]})}, "'a' holds lists"),
        ({"output": pd.DataFrame([[1, 2]], columns=["a", "a"])}, "two columns named 'a'"),
    ],
)
def test_what_is_no_table_is_refused(names, said):
    with pytest.raises(NodeError, match=said):
        child.plain_frame(child.output_in(names), {}, [])


def test_validate_finds_a_mistake_of_syntax(tmp_path):
    (problem,) = kernelflow.load(write(tmp_path, own=script("x = 1\nif x\n    y"))).validate()
    assert problem.message == "Line 2: SyntaxError: expected ':'."


def test_endless_prints_keep_their_ends_and_a_crash_is_survived():
    code = "import os; print('first' + 'x' * 10**6 + 'last', flush=True); os.abort()"
    if sys.platform != "win32":
        code = "import resource as r; r.setrlimit(r.RLIMIT_CORE, (0, 0)); " + code
    context = Context()
    assert process.run_process([sys.executable, "-S", "-c", code], os.environ, context) != 0
    first, note, last = "".join(context.printed).splitlines()[:3]
    assert (first[:5], last[-4:]) == ("first", "last")
    assert note == f"[{10**6 + 9 - len(first) - len(last):,} characters are left out here.]"


def cancelled(path, running, **options):
    plan, cancel = make_plan(read_workflow(path)).runnable(allow_scripts=True), threading.Event()
    with ThreadPoolExecutor() as pool:
        run = pool.submit(run_plan, plan, cancel=cancel, **options)
        try:
            running.wait_for_start()
        finally:
            cancel.set()
        running.wait_for_end()
    return run.result()


def test_cancel_ends_a_script_and_its_children(tmp_path):
    with family() as running:
        result = cancelled(write(tmp_path, own=script(running.code)), running)
    assert result["own"].state == "cancelled"


def test_on_a_cluster_it_needs_permission_and_is_cancelled_too(tmp_path):
    from distributed import LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        family() as running,
        LocalCluster(n_workers=1, threads_per_worker=1, processes=False, **local) as cluster,
        spreader_for(cluster.scheduler_address) as spread,
    ):
        path = write(
            tmp_path,
            folds=node("x_partitioner", {"table": "read"}, folds=2),
            own=script(running.code, "folds.test"),
            pool=node("x_aggregator", {"table": "own"}),
        )
        refused = run_plan(make_plan(read_workflow(path)), spread=spread)
        assert "has not been allowed" in refused["own"].error
        assert cancelled(path, running, spread=spread)["pool"].state == "cancelled"


def test_a_script_does_not_outlive_a_kernelflow_that_is_killed(tmp_path):
    with family() as running:
        path = write(tmp_path, own=script(running.code))
        arguments = [sys.executable, "-m", "kernelflow", "run", path, "--allow-scripts", "-q"]
        with subprocess.Popen(arguments, stderr=subprocess.PIPE) as parent:
            try:
                running.wait_for_start()
                assert parent.stderr.readline().strip() == b"own | under way"  # As it comes.
            finally:
                parent.kill()
        running.wait_for_end()
