"""The Pipeline node."""

from kernelflow.extend import Context, NodeInfo, Outputs, Port
from kernelflow.extend.provisional import CHAIN_START, PREDICTIVE_MODEL, Replayer, Study


class PipelineNode(Replayer):
    """Joins a learner's model and the steps before it into one model, from raw rows to predictions.

    Give it to a Predictor with rows as they come, or to a Model Writer for one file that holds
    everything. The steps reach back to the nearest reader, split, join or GroupBy. Resampling is
    left out, a filter only warns, and a scaled target is predicted in its own units.
    """

    info = NodeInfo(
        "Pipeline",
        "Predict",
        "pipe",
        ("bundle", "preparation", "recipe", "deploy", "chain", "make_pipeline", "end to end"),
    )
    inputs = {"model": Port(PREDICTIVE_MODEL, "From a learner."), "table": CHAIN_START}
    outputs = {"model": Port(PREDICTIVE_MODEL, "For a Predictor that gets raw rows.")}
    purpose = "bundle"

    def execute(self, context: Context, study: Study) -> Outputs:
        return {"model": study.fit(context.fresh(), study.models[0])}
