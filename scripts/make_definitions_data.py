"""Writes workflows/data/definitions.csv: some of WordNet's definitions, each with its topic.

It needs WordNet 3.0, which Debian has as wordnet-base. Another folder may be given as an argument.
"""

import sys
from pathlib import Path

import pandas as pd

# By the number of the lexicographer's file that a noun is in.
TOPICS = {"05": "animal", "08": "body", "13": "food", "20": "plant"}
ROWS_PER_TOPIC = 250


def main(folder: Path) -> None:
    lines = (folder / "data.noun").read_text(encoding="utf-8").splitlines()
    entries = [line.partition(" | ") for line in lines if line[0] != " "]
    rows = pd.DataFrame(
        [(gloss.strip(), TOPICS.get(head.split()[1])) for head, _, gloss in entries],
        columns=["definition", "topic"],
    )
    rows = rows.dropna().drop_duplicates("definition")
    chosen = rows.groupby("topic").sample(ROWS_PER_TOPIC, random_state=0)
    path = Path(__file__).parents[1] / "workflows" / "data" / "definitions.csv"
    chosen.sample(frac=1, random_state=0).to_csv(path, index=False, lineterminator="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet"))
