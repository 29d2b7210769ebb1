"""The data of the SVM benchmarks."""

import gzip
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from kernelflow_ml.arrays import Floats, Indices

ROOT = Path(__file__).resolve().parent.parent
SPAM = ROOT / "workflows/data/spam.csv"
CONCRETE = ROOT / "workflows/data/concrete.csv"
LETTER = ROOT / "benchmarks/data/letter.csv.gz"
SHUTTLE = ROOT / "benchmarks/data/shuttle.csv.gz"
FASHION_IMAGES, FASHION_LABELS = "train-images-idx3-ubyte.gz", "train-labels-idx1-ubyte.gz"

# For each set: the training rows, C and gamma. The remaining rows are predicted.
SETS = {
    "spam": (4_000, 63.0, 0.005),
    "letter": (16_000, 10.0, 1 / 16),
    "letter-halves": (16_000, 10.0, 1 / 16),
    "shuttle": (43_500, 10.0, 1 / 9),
    "sine": (30_000, 1.0, 0.5),
    "fashion": (10_000, 10.0, 0.01),
}


@dataclass(frozen=True)
class Task:
    """A classification benchmark with an RBF kernel."""

    x: Floats
    codes: Indices
    test_x: Floats
    test_codes: Indices
    penalty: float
    gamma: float


def load(name: str, fashion_folder: Path) -> Task:
    """One of the `SETS`."""
    rows, penalty, gamma = SETS[name]
    if name == "fashion":
        x, codes = fashion(fashion_folder, 12_000)
    else:
        x, codes = sine(40_000) if name == "sine" else _table(name)
        order = np.random.default_rng(0).permutation(len(x))
        x, codes = z_scored(x)[order], codes[order]
    return Task(x[:rows], codes[:rows], x[rows:], codes[rows:], penalty, gamma)


def _table(name: str) -> tuple[Floats, Indices]:
    if name == "spam":
        return classes(SPAM, "type")
    if name == "shuttle":
        return classes(SHUTTLE, "class")
    x, codes = classes(LETTER, "letter")
    return x, codes if name == "letter" else codes // 13


def classes(path: Path, target: str) -> tuple[Floats, Indices]:
    """A table's features as they are, and its classes coded in alphabetical order."""
    table = pd.read_csv(path)
    codes = pd.factorize(table.pop(target), sort=True)[0]
    return np.ascontiguousarray(table, dtype=float), codes


def concrete() -> tuple[Floats, Floats]:
    """The z-scored mixtures, and their strength in MPa."""
    table = pd.read_csv(CONCRETE)
    strength = table.pop("compressive_strength").to_numpy(float)
    return z_scored(np.ascontiguousarray(table, dtype=float)), strength


def z_scored(x: Floats) -> Floats:
    """Every column with mean 0 and standard deviation 1."""
    return (x - x.mean(axis=0)) / x.std(axis=0, ddof=1)


def sine(rows: int) -> tuple[Floats, Indices]:
    """Two normal features; class 1 has the log-odds 4 sin(x₁ x₂)."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 2))
    return x, (random.logistic(size=rows) < 4 * np.sin(x[:, 0] * x[:, 1])).astype(np.intp)


def noisy_plane(rows: int) -> tuple[Floats, Indices]:
    """Twenty normal features, and two classes that overlap around a plane."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 20))
    return x, (x @ np.linspace(-1, 1, 20) + random.normal(size=rows) > 0).astype(np.intp)


def friedman(rows: int) -> tuple[Floats, Floats]:
    """Friedman's first regression problem: ten features, of which five matter."""
    random = np.random.default_rng(0)
    x = random.random((rows, 10))
    y = 10 * np.sin(np.pi * x[:, 0] * x[:, 1]) + 20 * (x[:, 2] - 0.5) ** 2
    return z_scored(x), y + 10 * x[:, 3] + 5 * x[:, 4] + random.normal(size=rows)


def fashion(folder: Path, rows: int) -> tuple[Floats, Indices]:
    """The first Fashion-MNIST images, with pixels from 0 to 1."""
    with gzip.open(folder / FASHION_IMAGES) as images, gzip.open(folder / FASHION_LABELS) as labels:
        pixels = np.frombuffer(images.read(16 + 784 * rows), np.uint8, offset=16)
        codes = np.frombuffer(labels.read(8 + rows), np.uint8, offset=8)
    return pixels.reshape(rows, 784) / 255, codes.astype(np.intp)
