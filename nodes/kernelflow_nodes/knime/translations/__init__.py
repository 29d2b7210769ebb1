"""Which KNIME nodes we have a counterpart for, by the name of their factory's class.

A translation reads a node's settings from its `NodeImport`, adds our nodes to it, and returns what
stands for each output. For whatever it cannot honour it raises `UnsupportedError`, and never
guesses.
"""

from kernelflow_nodes.knime.errors import UnsupportedError
from kernelflow_nodes.knime.graph import KnimeNode
from kernelflow_nodes.knime.job import Translation
from kernelflow_nodes.knime.translations import (
    columns,
    csv_readers,
    excel_readers,
    joining,
    learning,
    other_readers,
    preparing,
    row_filters,
    rows,
    sampling,
    scoring,
    views,
    writers,
)

_FAMILIES = (
    *(columns, csv_readers, excel_readers, joining, learning, other_readers, preparing),
    *(row_filters, rows, sampling, scoring, views, writers),
)
TRANSLATIONS: dict[str, Translation] = {
    factory: translation
    for family in _FAMILIES
    for translation, factories in family.FACTORIES.items()
    for factory in factories.split()
}
# These have nodes of the same names that work on a database or a cluster.
_REMOTE = (".database.", ".bigdata.", ".h2o.")


def translation_of(node: KnimeNode) -> Translation:
    is_knimes = node.factory.startswith("org.knime.") and not any(
        package in node.factory for package in _REMOTE
    )
    if not is_knimes or node.factory_name not in TRANSLATIONS:
        raise UnsupportedError("Kernelflow has no counterpart for this node.")
    return TRANSLATIONS[node.factory_name]
