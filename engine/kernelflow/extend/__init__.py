"""All that a node needs from the engine, whether it is ours or a third party's.

Of these classes, just the members and arguments that docs/extending.md lists are public.
"""

from kernelflow.errors import FileError, NodeError, counted, listing, suggest
from kernelflow.modelling.learner import Learner
from kernelflow.modelling.predictive import Predictions, PredictiveModel, Request
from kernelflow.modelling.roles import ClassTarget, Features, NumericTarget, WeightColumn
from kernelflow.modelling.steps import (
    FilteringNode,
    FittedStep,
    FittingNode,
    ResamplingNode,
    RowWiseNode,
)
from kernelflow.modelling.training import Training
from kernelflow.node.base import Context, Metrics, Node, NodeInfo, Outputs, Specs, Writer
from kernelflow.node.ports import TABLE, Model, ModelSpec, Port, PortType, Summary
from kernelflow.settings.base import Variant
from kernelflow.settings.hints import (
    Advanced,
    Automatic,
    ColumnOf,
    InsteadOf,
    ReadsFile,
    ShowWhen,
    Slider,
    Tunable,
    WritesFile,
)
from kernelflow.tables.names import unique_name
from kernelflow.tables.table import Column, ColumnType, Schema, Table
from kernelflow.views.view import Scene, View, link_rows

__all__ = [
    "TABLE",
    "Advanced",
    "Automatic",
    "ClassTarget",
    "Column",
    "ColumnOf",
    "ColumnType",
    "Context",
    "Features",
    "FileError",
    "FilteringNode",
    "FittedStep",
    "FittingNode",
    "InsteadOf",
    "Learner",
    "Metrics",
    "Model",
    "ModelSpec",
    "Node",
    "NodeError",
    "NodeInfo",
    "NumericTarget",
    "Outputs",
    "Port",
    "PortType",
    "Predictions",
    "PredictiveModel",
    "ReadsFile",
    "Request",
    "ResamplingNode",
    "RowWiseNode",
    "Scene",
    "Schema",
    "ShowWhen",
    "Slider",
    "Specs",
    "Summary",
    "Table",
    "Training",
    "Tunable",
    "Variant",
    "View",
    "WeightColumn",
    "Writer",
    "WritesFile",
    "counted",
    "link_rows",
    "listing",
    "suggest",
    "unique_name",
]
