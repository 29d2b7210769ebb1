"""`--export NODE.PORT=FILE`."""

from dataclasses import dataclass
from pathlib import Path

from kernelflow.cli.arguments import invalid_call, split_assignment
from kernelflow.cli.terminal import complain
from kernelflow.errors import NodeError
from kernelflow.export import check_suffix, export_table
from kernelflow.planning.plan import OutputId, Plan
from kernelflow.planning.planner import files_read
from kernelflow.ports import TABLE
from kernelflow.running.results import RunResult
from kernelflow.table import Table
from kernelflow.workflow import Link


@dataclass(frozen=True)
class Export:
    output: OutputId
    path: Path


def plan_exports(plan: Plan, assignments: list[str]) -> list[Export]:
    """Check the exports before the run, so that a slip does not waste it."""
    nodes = {step.id: step.node for step in plan.steps.values() if step.node}
    taken = files_read(plan.workflow, nodes)
    exports = []
    for assignment in assignments:
        name, file = split_assignment("--export", assignment, "predict.table=out.csv")
        output, path = plan.output(Link.parse(name)), Path(file).expanduser()
        port = nodes[output.node].outputs[output.port]
        if port.type is not TABLE:
            raise invalid_call(f"'{name}' is a {port.type.title}. Save it with a Model Writer.")
        try:
            check_suffix(path)
        except NodeError as error:
            raise invalid_call(f"--export {assignment}: {error}") from error
        if reason := taken.get(path.resolve()):
            raise invalid_call(f"--export {assignment}: {path.name} {reason}. Choose another file.")
        taken[path.resolve()] = f"gets '{name}' too"
        exports.append(Export(output, path))
    return exports


def write_export(export: Export, result: RunResult) -> bool:
    """Write the file, or say why not."""
    source = result[export.output.node]
    table = source.product.outputs[export.output.port] if source.product else None
    try:
        if not isinstance(table, Table):
            raise NodeError(f"'{export.output.node}' did not execute.")
        for warning in export_table(table, export.path):
            complain("warning", f"{export.path}: {warning}")
    except (NodeError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        complain("error", f"{export.path} was not written: {reason}")
        return False
    return True
