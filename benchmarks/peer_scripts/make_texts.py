"""Writes train.csv, with 100,000 texts, and test.csv for benchmarks/text.py."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

TRAINING_ROWS = 100_000


def wordnet(folder: str) -> pd.DataFrame:
    """Every definition with its examples, about 13 words in all, and its part of speech."""
    rows = [
        (line.partition(" | ")[2].strip(), part)
        for part in ("noun", "verb", "adj", "adv")
        for line in Path(folder, f"data.{part}").read_text(encoding="utf-8").splitlines()
        if line[0] != " "
    ]
    return pd.DataFrame(rows, columns=["text", "label"]).sample(frac=1, random_state=0)


def nouns(folder: str) -> pd.DataFrame:
    rows = wordnet(folder)
    return rows.assign(label=rows["label"].where(rows["label"] == "noun", "other"))


def generated(_: str) -> pd.DataFrame:
    """150 made-up words by Zipf's law. In one class, a few have given way to the next commonest."""
    random, count = np.random.default_rng(0), 120_000
    letters = random.choice(list("abcdefghijklmnopqrstuvwxyz"), (100_001, 8))
    words = np.array(["".join(own[: 2 + len(str(n))]) for n, own in enumerate(letters)], object)
    shares = 1 / np.arange(1, len(words))
    ranks = random.choice(len(shares), (count, 150), p=shares / shares.sum())
    labels = random.integers(2, size=count)
    ranks += (ranks % 2 == 0) & (random.random(ranks.shape) < 0.2 * labels[:, None])
    texts = [" ".join(words[own]) for own in ranks]
    return pd.DataFrame({"text": texts, "label": np.array(["a", "b"])[labels]})


if __name__ == "__main__":
    name, source, folder = sys.argv[1:]
    rows = {make.__name__: make for make in (wordnet, nouns, generated)}[name](source)
    rows[:TRAINING_ROWS].to_csv(f"{folder}/train.csv", index=False)
    rows[TRAINING_ROWS:].to_csv(f"{folder}/test.csv", index=False)
