"""A real Dask scheduler and two worker processes, all on this machine's loopback."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import pandas as pd
import pytest
from distributed import Client

import kernelflow
from kernelflow.planning.planner import make_plan
from kernelflow.running.cluster import spreader_for
from kernelflow.running.runner import run_plan
from kernelflow.workflow_file import parse_workflow
from tests.support import IRIS_WORKFLOW, SEARCH, load_yaml

LOOPBACK = "127.0.0.1"


def free_address():
    with socket.create_server((LOOPBACK, 0)) as server:
        return f"tcp://{LOOPBACK}:{server.getsockname()[1]}"


@pytest.fixture
def cluster(tmp_path):
    address = free_address()
    with ExitStack() as stack:

        def start(*arguments):
            local = ["--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
            command = [sys.executable, "-m", "dask", *arguments, *local]
            process = stack.enter_context(
                subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)
            )
            stack.callback(process.kill)
            return process

        start("scheduler", "--host", address)
        options = ["--host", LOOPBACK, "--nthreads", "1", "--no-nanny"]
        workers = [start("worker", address, *options) for _ in range(2)]
        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        yield address, workers


def test_a_cluster_gives_the_local_results_even_when_a_worker_is_killed(
    examples, cluster, executions
):
    address, workers = cluster
    plan = make_plan(parse_workflow(SEARCH, examples / "w.yaml"))
    expected = run_plan(plan)["search"].outputs["trials"].to_pandas()
    executions.clear()
    whole = load_yaml(examples, SEARCH)
    found = whole.run(scheduler=address)["search"].outputs["trials"].to_pandas()
    pd.testing.assert_frame_equal(found, expected, check_exact=True)
    # Here, only the trial that is shown.
    assert executions["learn"] == 4

    longer = make_plan(plan.workflow, {"folds.folds": 10})
    with spreader_for(address) as spread:

        def killing_one(*arguments):
            for outcome in spread(*arguments):
                workers[0].kill()
                yield outcome

        survived = run_plan(longer, spread=killing_one)
    assert workers[0].wait(10)
    assert survived["search"].metrics == run_plan(longer)["search"].metrics


def test_an_unreachable_scheduler_is_a_clear_error():
    with pytest.raises(kernelflow.WorkflowError, match="No Dask scheduler answers at tcp://127"):
        kernelflow.load(IRIS_WORKFLOW).run(scheduler=free_address())
