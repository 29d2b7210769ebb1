"""`--export NODE.PORT=FILE`."""

from dataclasses import dataclass
from pathlib import Path

from kernelflow.cli.arguments import invalid_call, split_assignment
from kernelflow.cli.terminal import complain, not_written
from kernelflow.errors import NodeError
from kernelflow.files import file_identity
from kernelflow.model_file import MODEL_SUFFIX, write_model
from kernelflow.modelling.predictive import PredictiveModel
from kernelflow.node.ports import ANY_MODEL, TABLE
from kernelflow.node.script import unsaved_script_warning
from kernelflow.planning.cross_checks import files_read, files_written, matched_by
from kernelflow.planning.outputs import OutputId
from kernelflow.planning.plan import Plan
from kernelflow.running.results import RunResult
from kernelflow.running.scenes import scene_of
from kernelflow.tables.export import TABLE_SUFFIXES, check_suffix, export_table
from kernelflow.tables.table import Table
from kernelflow.views.view import VIEW_SUFFIXES, export_view
from kernelflow.workflow.definition import Link


@dataclass(frozen=True)
class Export:
    output: OutputId
    path: Path


def plan_exports(plan: Plan, assignments: list[str]) -> list[Export]:
    """Check the exports before the run, so that a slip does not waste it."""
    taken = files_written(plan) | files_read(plan)
    exports = []
    for assignment in assignments:
        name, file = split_assignment("--export", assignment, "predict.table=out.csv")
        path = Path(file).expanduser()
        output = plan.output(Link.parse(name), picture=path.suffix.lower() in VIEW_SUFFIXES)
        try:
            check_suffix(path, _suffixes(plan, output))
        except NodeError as error:
            raise invalid_call(f"--export {assignment}: {error}") from error
        if reason := taken.get(file_identity(path)) or matched_by(plan, path):
            raise invalid_call(f"--export {assignment}: {path.name} {reason}. Choose another file.")
        taken[file_identity(path)] = f"gets '{name}' too"
        exports.append(Export(output, path))
    return exports


def _suffixes(plan: Plan, output: OutputId) -> tuple[str, ...]:
    port = plan.flat.classes[output.node].outputs.get(output.port)
    if port is None:
        return VIEW_SUFFIXES
    kinds = {TABLE: TABLE_SUFFIXES, ANY_MODEL: (MODEL_SUFFIX,)}
    return tuple(suffix for kind in kinds if kind.accepts(port.type) for suffix in kinds[kind])


def write_export(plan: Plan, export: Export, result: RunResult) -> bool:
    """Write the file, or say why not."""
    product = result[export.output.node].product
    try:
        if product is None:
            raise NodeError(f"'{export.output.node}' did not execute.")
        payload = product.outputs.get(export.output.port)
        if payload is None:
            view = plan.flat.classes[export.output.node].views[export.output.port]
            export_view(view, scene_of(plan, export.output.node, result), export.path)
        elif isinstance(payload, Table):
            for warning in export_table(payload, export.path):
                complain("warning", f"{export.path}: {warning}")
        else:
            write_model(payload, export.path)
            features = payload.spec.columns if isinstance(payload, PredictiveModel) else ()
            if lacking := unsaved_script_warning(features):
                complain("warning", f"{export.path}: {lacking}")
    except (NodeError, OSError) as error:
        not_written(export.path, error)
        return False
    return True
