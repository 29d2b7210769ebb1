"""Warm RBF fits through `kernelflow_sklearn`, from C = 0.01 to 10,000, beside the faster peer.

python benchmarks/estimators.py              everything, in about ten minutes
python benchmarks/estimators.py sonar musk   only these sets

Every table is z-scored and shuffled, and gamma is 1 / features. The held-out sets come with
scikit-learn and statsmodels, or are Kernelflow's examples. Do not tune the solver on them.
"""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import statsmodels.datasets
import svm_data as data
import svm_peers as peers
from sklearn import datasets
from svm import OURS, describe_machine, header, row, speedup, warm_up
from svm_timing import warm_race

import kernelflow_sklearn
from kernelflow_ml.arrays import Floats

PENALTIES = (0.01, 1, 100, 10_000)


class Set(NamedTuple):
    """Where a table comes from, how many of its rows are taken, and what is fitted."""

    load: Callable[[], tuple[Floats, Any]]
    rows: int | None = None
    estimator: str = "SVC"


def uci(name: str) -> Callable[[], tuple[Floats, Any]]:
    return partial(data.classes, data.ROOT / f"benchmarks/data/{name}.csv.gz", "class")


def survey(name: str, to_class: Callable[[Any], Any]) -> tuple[Floats, Any]:
    table = getattr(statsmodels.datasets, name).load_pandas()
    return table.exog.to_numpy(float), to_class(table.endog.to_numpy())


def penguins() -> tuple[Floats, Any]:
    table = pd.read_csv(data.ROOT / "workflows/data/penguins.csv").dropna()
    return table.select_dtypes("number").to_numpy(float), pd.factorize(table["species"])[0]


TUNED_ON = {
    "sonar": Set(uci("sonar")),
    "sine-200": Set(partial(data.sine, 200)),
    "letter-200": Set(partial(data.classes, data.LETTER, "letter"), 200),
    "musk": Set(uci("musk")),
    "vowel": Set(uci("vowel")),
    "shuttle-2000": Set(partial(data.classes, data.SHUTTLE, "class"), 2000),
    "spam": Set(partial(data.classes, data.SPAM, "type")),
    "satellite": Set(uci("satellite")),
    "concrete": Set(data.concrete, estimator="SVR"),
}
HELD_OUT = {
    "penguins": Set(penguins),
    "breast-cancer": Set(partial(datasets.load_breast_cancer, return_X_y=True)),
    "anes96": Set(partial(survey, "anes96", lambda party: party.astype(int))),
    "digits": Set(partial(datasets.load_digits, return_X_y=True)),
    "fair": Set(partial(survey, "fair", lambda affairs: affairs > 0), 3000),
    "randhie": Set(partial(survey, "randhie", lambda visits: visits > 1), 6000),
    "diabetes": Set(partial(datasets.load_diabetes, return_X_y=True), estimator="SVR"),
}


def compare(name: str, chosen: Set, repeats: int) -> None:
    """Print one set's row."""
    x, y = chosen.load()
    order = np.random.default_rng(0).permutation(len(x))[: chosen.rows]
    x, y = np.ascontiguousarray(data.z_scored(x[:, np.ptp(x, axis=0) > 0])[order]), y[order]
    makers = {OURS: getattr(kernelflow_sklearn, chosen.estimator)}
    makers |= peers.estimators(chosen.estimator)
    cells, differences = [], []
    for penalty in PENALTIES:
        settings = {"C": penalty, "gamma": 1 / x.shape[1], "cache_size": peers.CACHE_MEGABYTES}
        fits = {who: partial(make(**settings).fit, x, y) for who, make in makers.items()}
        times = warm_race(fits, repeats)
        cells.append(f"{1000 * times[OURS].seconds:,.2f} ms, **{speedup(times):.1f}×**")
        differences.append(abs(times[OURS].result.score(x, y) - times["LIBSVM"].result.score(x, y)))
    target = f"{len(set(y))} classes" if chosen.estimator == "SVC" else "SVR"
    row(name, f"{len(x):,} × {x.shape[1]}, {target}", *cells, f"{max(differences):.4f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="*", help=", ".join(TUNED_ON | HELD_OUT))
    parser.add_argument("--repeats", type=int, default=3, help="turns to take the median of (3)")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(TUNED_ON | HELD_OUT):
        parser.error(f"no set is called {unknown.pop()}")
    describe_machine()
    warm_up()
    for title, sets in {"tuned on": TUNED_ON, "held out": HELD_OUT}.items():
        header(title, "size", *(f"C = {penalty:,}" for penalty in PENALTIES), "scores differ by")
        for name, chosen in sets.items():
            if name in (options.sets or sets):
                compare(name, chosen, options.repeats)


if __name__ == "__main__":
    main()
