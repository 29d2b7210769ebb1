"""Past each limit of a workflow comes a clear refusal, in little memory."""

from dataclasses import replace

import pytest

import kernelflow
from kernelflow.workflow_file import read_workflow, write_workflow
from tests.support import IRIS_WORKFLOW, SEARCH, command, memory_cap


def shuffles(count):
    first = "  n0: {type: data_generator}\n"
    rest = (f"  n{n}: {{type: shuffle, inputs: {{table: n{n - 1}}}}}\n" for n in range(1, count))
    return "nodes:\n" + first + "".join(rest)


def aliases(first, template, levels):
    later = (f"  k{n}: &k{n} {template.replace('*', f'*k{n - 1}')}\n" for n in range(1, levels))
    return f"variables:\n  k0: &k0 {first}\n" + "".join(later)


def components(levels, uses=1, value="1"):
    """Each file uses the next, and hands it a variable."""

    def text(level):
        use = f"{{type: component, workflow: {level + 1}.yaml, settings: {{x: {value}}}}}"
        return "variables: {x: ab}\nnodes:\n" + "".join(f"  c{n}: {use}\n" for n in range(uses))

    files = {f"{level}.yaml": text(level) for level in range(levels)}
    return files | {f"{levels}.yaml": "variables: {x: 1}"}


BEYOND = {
    "size": (lambda: "# data\n" * 1_500_000, "may have 10 MB"),
    "values": (lambda: f"variables: {{x: [{'1,' * 500_000}]}}", "more than 500,000 values"),
    "nodes": (lambda: "nodes:\n" + "".join(f" n{n}:\n" for n in range(10_001)), "10,000 nodes"),
    "nesting": (lambda: "variables: " + "[" * 100_000, "nested more than 100 deep"),
    "nesting by aliases": (lambda: aliases(1, "[" * 60 + "*" + "]" * 60, 50), "more than 100 deep"),
    "aliases": (lambda: aliases(1, "[*, *, *, *, *, *]", 30), "more than 500,000 values"),
    "aliases of text": (lambda: aliases("x" * 10**6, "[*, *]", 15), "10,000,000 characters"),
    "a component in itself": (
        lambda: "nodes: {me: {type: component, workflow: 0.yaml}}",
        "0.yaml would include itself",
    ),
    "components in each other": (
        lambda: components(2) | {"2.yaml": "nodes: {back: {type: component, workflow: 1.yaml}}"},
        "1.yaml would include itself",
    ),
    "nested components": (lambda: components(21), "nested more than 20 deep"),
    "components that multiply": (lambda: components(12, uses=9), "more than 10,000 nodes"),
    "variables that multiply": (
        lambda: components(15, value="'" + "${x}" * 200 + "'"),
        "more than 1,000,000 characters",
    ),
    "variables that nest": (
        lambda: components(15, value="[" * 80 + "'${x}'" + "]" * 80),
        "nest more than 100 deep",
    ),
    "a grid": (lambda: SEARCH.replace("steps: 3", "steps: 9000"), "27,000 combinations"),
    "steps": (lambda: SEARCH.replace("steps: 3", "steps: 1000000000"), "'steps'.*10000"),
    "random trials": (
        lambda: SEARCH.replace("ranges:", "strategy: random\n      trials: 10001\n      ranges:"),
        "'trials' must be at most 10000",
    ),
}


@pytest.mark.parametrize("limit", BEYOND)
def test_a_workflow_past_a_limit_is_refused(examples, limit):
    make, words = BEYOND[limit]
    files = make()
    for name, text in (files if isinstance(files, dict) else {"0.yaml": files}).items():
        (examples / name).write_text(text)
    with memory_cap(), pytest.raises(kernelflow.WorkflowError, match=words):
        kernelflow.load(examples / "0.yaml").run()


def test_a_workflow_just_within_the_limits_is_valid(tmp_path):
    (tmp_path / "long.yaml").write_text(shuffles(10_000))
    for name, text in components(20).items():
        (tmp_path / name).write_text(text)
    with memory_cap():
        assert kernelflow.load(tmp_path / "long.yaml").validate() == []
        assert kernelflow.load(tmp_path / "0.yaml").run().ok


def test_a_huge_file_given_as_the_workflow_is_not_read(tmp_path):
    with (tmp_path / "data.csv").open("wb") as file:
        file.truncate(2 * 10**9)
    with memory_cap():
        result = command("run", tmp_path / "data.csv")
    assert result.exit_code == 2
    assert "may have 10 MB" in result.stderr


def test_what_could_not_be_opened_again_is_not_saved(tmp_path):
    (tmp_path / "w.yaml").write_text("old")
    nested = 1
    for _ in range(101):
        nested = [nested]
    workflow = replace(read_workflow(IRIS_WORKFLOW), variables={"deep": nested})
    with pytest.raises(OSError, match=r"could not be opened again.*more than 100 deep"):
        write_workflow(workflow, tmp_path / "w.yaml")
    assert (tmp_path / "w.yaml").read_text() == "old"


def test_every_cycle_and_every_wrong_link_is_reported(tmp_path):
    links = [f"n{n}" for n in range(300)] + [f"absent{n}" for n in range(300)]
    lines = (f"  n{n}: {{type: shuffle, inputs: {{table: {to}}}}}\n" for n, to in enumerate(links))
    (tmp_path / "w.yaml").write_text("nodes:\n" + "".join(lines))
    problems = kernelflow.load(tmp_path / "w.yaml").validate()
    assert ["cycle" in problem.message for problem in problems] == [True] * 300 + [False] * 300
