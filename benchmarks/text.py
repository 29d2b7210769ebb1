"""From 100,000 texts in a CSV file to predictions for others: `kernelflow run text.yaml` beside
TfidfVectorizer and LinearSVC, process for process.

    python benchmarks/text.py [FOLDER OF WORDNET]

The real texts are WordNet 3.0's 117,659 definitions (Princeton University), which Debian has as
wordnet-base. Without them, only the generated texts are run. LinearSVC is at its defaults, and so
minimises the squared hinge; our SVM minimises the hinge.
"""

import csv
import statistics
import sys
import tempfile
from pathlib import Path

from workflows import HERE, measure, take_turns

WORDNET = Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet")
# A title, the texts, the longest n-gram, and how often to run.
JOBS = [
    ("WordNet, noun or not", "nouns", 1, 3),
    ("WordNet, noun or not, with pairs of words", "nouns", 2, 3),
    ("WordNet, four parts of speech", "wordnet", 1, 1),
    ("generated, 150 words each", "generated", 1, 1 if WORDNET.is_dir() else 3),
]


def accuracy(path: Path) -> float:
    with path.open(encoding="utf-8", newline="") as file:
        return statistics.fmean(label == found for label, found in list(csv.reader(file))[1:])


def race(folder: Path, title: str, texts: str, ngram: int, repeats: int) -> None:
    measure([HERE / "peer_scripts" / "make_texts.py", texts, WORDNET, folder])
    ours = [HERE / "text.yaml", "--set", f"folder={folder}", "--set", f"ngram={ngram}"]
    # The first job's median leaves out the run that compiles the solver after an install.
    costs = take_turns(ours, "texts.py", folder, ngram, repeats=repeats)
    scores = f"{accuracy(folder / 'ours.csv'):.2%} | {accuracy(folder / 'theirs.csv'):.2%}"
    print(f"| {title} | {costs} | {scores} |", flush=True)


if __name__ == "__main__":
    print(
        "| 100,000 texts | Kernelflow, s | scikit-learn, s | speed-up | Kernelflow, MB "
        "| scikit-learn, MB | Kernelflow, accuracy | scikit-learn, accuracy |"
    )
    print("|---" * 8 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        for job in JOBS:
            if job[1] == "generated" or WORDNET.is_dir():
                race(Path(scratch), *job)
