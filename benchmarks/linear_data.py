"""The generated data of the linear benchmark."""

import numpy as np
from scipy.sparse import csr_array
from sklearn.feature_extraction.text import TfidfTransformer

from kernelflow_ml.arrays import Floats, Indices, Sparse, as_sparse


def gaussian(rows: int, features: int) -> tuple[Floats, Indices]:
    """Normal features, and two classes that overlap around a plane."""
    random = np.random.default_rng(0)
    x, normal = random.normal(size=(rows, features)), random.normal(size=features)
    distances = x @ normal / np.linalg.norm(normal)
    return x, (distances + 0.3 * random.normal(size=rows) > 0).astype(np.intp)


def documents(rows: int, words: int, classes: int = 2) -> tuple[Sparse, Indices]:
    """TF-IDF of about 125 words a row, by Zipf's law. One word in ten is of the row's topic."""
    random = np.random.default_rng(0)
    topics = random.integers(classes, size=rows)
    lengths = random.lognormal(4.6, 0.6, rows).astype(int) + 5
    owners = np.repeat(np.arange(rows), lengths)
    ranks = (words ** random.random(len(owners))).astype(np.int32) - 1
    vocabularies = random.integers(50, 20_000, size=(classes, 2000), dtype=np.int32)
    topical = np.flatnonzero(random.random(len(owners)) < 0.1)
    ranks[topical] = vocabularies[topics[owners[topical]], ranks[topical] % 2000]
    counts = csr_array((np.ones(len(owners)), (owners.astype(np.int32), ranks)), (rows, words))
    codes = np.where(random.random(rows) < 0.05, random.integers(classes, size=rows), topics)
    return as_sparse(TfidfTransformer().fit_transform(counts)), codes
