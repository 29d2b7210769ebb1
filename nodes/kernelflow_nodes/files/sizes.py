"""How much a sparse file may hold. We store its zeros too."""

from kernelflow.extend import FileError, counted

MAX_FEATURES = 100_000
MAX_CELLS = 200_000_000


def check_size(rows: int, features: int, subject: str, setting: str | None = None) -> None:
    if features > MAX_FEATURES or rows * features > MAX_CELLS:
        raise FileError(
            f"{subject} has {counted(rows, 'row')} of {features:,} features. Kernelflow stores "
            f"zeros too, and holds {MAX_FEATURES:,} features and {MAX_CELLS:,} cells. Use fewer.",
            setting,
        )
