"""Every way to save a file.

As a script, in a folder of examples, this dies in each save in turn, and prints the signals.
"""

import os
import resource
import signal
from pathlib import Path

from kernelflow.workflow_file import read_workflow, write_workflow
from tests.support import command, full_disk

# By file: the writer's type, and its inputs in the iris workflow.
WRITERS = {
    "out.csv": ("csv_writer", "{table: predict}"),
    "out.xlsx": ("excel_writer", "{table: predict}"),
    "out.parquet": ("parquet_writer", "{table: predict}"),
    "out.libsvm": ("libsvm_writer", "{table: read}"),
    "out.kfmodel": ("model_writer", "{model: learn}"),
    "out.pmml": ("pmml_writer", "{model: learn}"),
}
COMMANDS = {
    **{file: ["run", f"{kind}.yaml"] for file, (kind, _) in WRITERS.items()},
    "export.csv.gz": ["run", "iris_svm.yaml", "--export", "predict=export.csv.gz"],
    "export.kfmodel": ["run", "iris_svm.yaml", "--export", "learn=export.kfmodel"],
    "export.svg": ["run", "plot.yaml", "--export", "last=export.svg"],
    "report.html": ["report", "iris_svm.yaml", "-o", "report.html"],
    "schema.json": ["schema", "-o", "schema.json"],
}
FILES = [*COMMANDS, "saved.yaml"]
OLD = b"the old file"


def prepare(folder):
    iris = (folder / "iris_svm.yaml").read_text().replace("one_vs_rest", "one_vs_one")
    for file, (kind, inputs) in WRITERS.items():
        writer = f"  last: {{type: {kind}, inputs: {inputs}, settings: {{path: {file}}}}}\n"
        (folder / f"{kind}.yaml").write_text(iris + writer)
    (folder / "plot.yaml").write_text(iris + "  last: {type: histogram, inputs: {table: read}}\n")
    for file in FILES:
        (folder / file).write_bytes(OLD)


def save(file):
    """The command's result. The window saves workflows, and so no command does."""
    if file in COMMANDS:
        return command(*COMMANDS[file])
    return write_workflow(read_workflow(Path("iris_svm.yaml")), Path(file))


def die_saving(file):
    if not (child := os.fork()):
        try:
            # Python ignores this signal. Left to the system, it kills at the write that fails.
            signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            with full_disk():
                save(file)
        finally:
            os._exit(0)
    return -os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    import matplotlib.figure  # noqa: F401  Its first import writes a list of fonts.

    command("nodes")  # Loads every node once, for all the children.
    print(*map(die_saving, FILES))
