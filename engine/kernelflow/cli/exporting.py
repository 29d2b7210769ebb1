"""`--export NODE.PORT=FILE`."""

from dataclasses import dataclass
from pathlib import Path

from kernelflow.cli.arguments import invalid_call, split_assignment
from kernelflow.cli.terminal import complain
from kernelflow.errors import NodeError
from kernelflow.export import TABLE_SUFFIXES, check_suffix, export_table
from kernelflow.model_file import MODEL_SUFFIX, write_model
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
        try:
            check_suffix(path, TABLE_SUFFIXES if port.type is TABLE else (MODEL_SUFFIX,))
        except NodeError as error:
            raise invalid_call(f"--export {assignment}: {error}") from error
        if reason := taken.get(path.resolve()):
            raise invalid_call(f"--export {assignment}: {path.name} {reason}. Choose another file.")
        taken[path.resolve()] = f"gets '{name}' too"
        exports.append(Export(output, path))
    return exports


def write_export(export: Export, result: RunResult) -> bool:
    """Write the file, or say why not."""
    product = result[export.output.node].product
    try:
        if product is None:
            raise NodeError(f"'{export.output.node}' did not execute.")
        payload = product.outputs[export.output.port]
        if isinstance(payload, Table):
            for warning in export_table(payload, export.path):
                complain("warning", f"{export.path}: {warning}")
        else:
            write_model(payload, export.path)
    except (NodeError, OSError) as error:
        reason = getattr(error, "strerror", None) or error
        complain("error", f"{export.path} was not written: {reason}")
        return False
    return True
