"""The window learns all that it needs of a node from the node's declaration."""

import ast
from pathlib import Path

import kernelflow
import kernelflow_gui
from kernelflow.registry import catalogue

ENGINE = Path(kernelflow.__file__).parent
FILES = [
    *Path(kernelflow_gui.__file__).parent.rglob("*.py"),
    *(ENGINE / "diagram").glob("*.py"),
    *(ENGINE / "report").glob("*.py"),
    *(ENGINE / "editing").glob("*.py"),
]


def test_the_window_knows_no_node_type_by_name():
    # Components and placeholders are the engine's own, as links and loops are.
    nodes = {
        name: node
        for name, node in catalogue()[0].items()
        if node.__module__.startswith("kernelflow_nodes")
    }
    classes = {(node.__module__, node.__name__) for node in nodes.values()}
    found = [
        f"{file.name}:{part.lineno}"
        for file in FILES
        for part in ast.walk(ast.parse(file.read_text(encoding="utf-8")))
        if (isinstance(part, ast.Constant) and part.value in nodes)
        or (
            isinstance(part, ast.ImportFrom)
            and any((part.module, one.name) in classes for one in part.names)
        )
    ]
    assert len(nodes) > 60
    assert found == []
