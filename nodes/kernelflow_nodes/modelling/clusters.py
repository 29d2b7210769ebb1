"""What every clustering calls its column and its clusters."""

import pandas as pd

from kernelflow.extend import Column, ColumnType
from kernelflow.extend.provisional import label_array

CLUSTER = Column("Cluster", ColumnType.TEXT)


def cluster_names(count: int) -> "pd.api.extensions.ExtensionArray":
    return label_array([f"cluster_{number}" for number in range(count)])
