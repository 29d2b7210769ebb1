"""What a view of an executed node draws from."""

from kernelflow.planning.plan import Plan
from kernelflow.running.execution import Results, final_node, inputs_of
from kernelflow.views.view import Scene


def scene_of(plan: Plan, node_id: str, results: Results) -> Scene:
    step, result = plan.steps[node_id], results[node_id]
    node, inputs = final_node(plan, step, results), inputs_of(plan, step, results)
    return Scene(node, inputs, result.outputs, result.metrics)
