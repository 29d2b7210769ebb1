"""The Apply node."""

from kernelflow.extend import NodeInfo
from kernelflow.extend.provisional import ApplyingNode


class Apply(ApplyingNode):
    """Prepares other rows exactly as any fitted step prepared its own.

    It takes the model of a Normalizer, a Missing Value, a One to Many, a Kernel PCA or another
    package's step. To predict, a Pipeline is simpler: it applies all the steps by itself.
    """

    info = NodeInfo(
        "Apply",
        "Prepare",
        "arrow-right-bold-box-outline",
        ("transform", "test", "fitted step", "bake"),
    )
    metrics = {
        "filled": "For a Missing Value's model, the number of cells filled in.",
        "removed": "For a Missing Value's model, the number of rows removed.",
    }
