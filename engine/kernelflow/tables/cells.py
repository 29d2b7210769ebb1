"""A value as it is shown in the terminal and in the report."""

from typing import Any

import pandas as pd

from kernelflow.yaml_text.writing import write_inline


def cell_text(value: Any, missing: str = "?") -> str:
    if isinstance(value, bool | list | dict):
        return write_inline(value)
    if pd.isna(value):
        return missing
    return f"{value:.6g}" if isinstance(value, float) else str(value)
