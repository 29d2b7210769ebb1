"""All that a node needs from the engine, whether it is ours or a third party's.

Of these classes, just the members and arguments that docs/extending.md lists are public.
"""

from kernelflow.errors import FileError, NodeError, counted, listing, suggest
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
    WritesFile,
)
from kernelflow.tables.names import unique_name
from kernelflow.tables.table import Column, ColumnType, Schema, Table
from kernelflow.views.view import Scene, View, link_rows

__all__ = [
    "TABLE",
    "Advanced",
    "Automatic",
    "Column",
    "ColumnOf",
    "ColumnType",
    "Context",
    "FileError",
    "InsteadOf",
    "Metrics",
    "Model",
    "ModelSpec",
    "Node",
    "NodeError",
    "NodeInfo",
    "Outputs",
    "Port",
    "PortType",
    "ReadsFile",
    "Scene",
    "Schema",
    "ShowWhen",
    "Slider",
    "Specs",
    "Summary",
    "Table",
    "Variant",
    "View",
    "Writer",
    "WritesFile",
    "counted",
    "link_rows",
    "listing",
    "suggest",
    "unique_name",
]
