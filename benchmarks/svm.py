"""Kernelflow's SVM beside LIBSVM (scikit-learn) and oneDAL (scikit-learn-intelex).

python benchmarks/svm.py                  everything, in about ten minutes
python benchmarks/svm.py spam unscaled    only these parts
"""

import argparse
import os
import platform
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import partial
from importlib.metadata import version
from pathlib import Path

import svm_data as data
import svm_peers as peers
from sklearn.svm import SVC, SVR
from svm_timing import Timing, race, traced

from kernelflow_ml.kernels import Linear, Polynomial, Rbf
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import fit_classifier, fit_regressor

OURS = "Kernelflow"


def header(*titles: str) -> None:
    """Start a Markdown table."""
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def row(*cells: object) -> None:
    """Print a row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def describe_machine() -> None:
    """Print what the times depend on."""
    threads = Resources().threads
    packages = ["numpy", "scipy", "numba", "scikit-learn"]
    counts = f"Threads: {OURS} {threads}, LIBSVM 1"
    if "oneDAL" in peers.classifiers():
        from daal4py import num_threads

        packages.append("scikit-learn-intelex")
        counts += f", oneDAL {num_threads()}"
    else:
        print("oneDAL is skipped: scikit-learn-intelex is not installed.")
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores. {counts}.")
    print(f"Python {platform.python_version()},", ", ".join(f"{p} {version(p)}" for p in packages))


def warm_up() -> None:
    """Load and compile everything once, so that no time below includes it."""
    x, codes = data.noisy_plane(2000)
    for rows in (x, x.repeat(4, axis=1)):
        for penalty in (1.0, 1e5):
            fit_classifier(rows, codes, Rbf(0.01), penalty=penalty).model.predict(rows, scores=True)
    for peer in peers.classifiers().values():
        peer().fit(x, codes).predict(x)


def speedup(timings: dict[str, Timing]) -> float:
    """The faster peer's time, divided by ours."""
    fastest = min(timing.seconds for name, timing in timings.items() if name != OURS)
    return fastest / timings[OURS].seconds


def seconds(timings: dict[str, Timing]) -> str:
    """Everyone's time, in one cell."""
    return " / ".join(f"{timing.seconds:.3g}" for timing in timings.values())


def compare(name: str, task: data.Task, repeats: int) -> tuple[float, float]:
    """Print one set's row, and return the speed-ups of fitting and of predicting."""
    fit = partial(fit_classifier, task.x, task.codes, Rbf(task.gamma), penalty=task.penalty)
    settings = {"C": task.penalty, "gamma": task.gamma, "cache_size": peers.CACHE_MEGABYTES}
    others = {peer: make(**settings) for peer, make in peers.classifiers().items()}
    fitters = {peer: partial(model.fit, task.x, task.codes) for peer, model in others.items()}
    fits = race({OURS: fit, **fitters}, repeats)
    ours = fits[OURS].result
    predictors = {peer: partial(model.predict, task.test_x) for peer, model in others.items()}
    predictions = race({OURS: lambda: ours.model.predict(task.test_x).codes, **predictors}, repeats)
    objectives = [ours.objective, *(peers.dual_objective(m, task.gamma) for m in others.values())]
    row(
        name,
        seconds(fits),
        f"**{speedup(fits):.1f}×**",
        seconds(predictions),
        f"**{speedup(predictions):.1f}×**",
        " / ".join(f"{(p.result == task.test_codes).mean():.4f}" for p in predictions.values()),
        " / ".join(f"{objective:.2f}" for objective in objectives),
        f"{traced(fit)[1]:.0f}",
    )
    return speedup(fits), speedup(predictions)


def classification(names: Iterable[str], fashion_folder: Path, repeats: int) -> None:
    """The six sets, with an RBF kernel."""
    print(f"\nCells with slashes give {' / '.join([OURS, *peers.classifiers()])}.")
    print("A ratio is the faster peer's median time, divided by ours.")
    header("set", "fit, s", "ratio", "predict, s", "ratio", "accuracy", "objective", "our peak MB")
    ratios = [compare(name, data.load(name, fashion_folder), repeats) for name in names]
    fit, predict = (f"**{statistics.geometric_mean(r):.1f}×**" for r in zip(*ratios, strict=True))
    row("geometric mean", "", fit, "", predict, "", "", "")


def unscaled(repeats: int) -> None:
    """Raw spam, on which LIBSVM needs minutes, against LIBSVM's time for the z-scored table."""
    x, codes = data.classes(data.SPAM, "type")
    peer = SVC(kernel="linear", cache_size=peers.CACHE_MEGABYTES)
    header("raw spam, C = 1", "s (ours / LIBSVM on z-scored)", "ratio", "objective")
    for name, kernel in {"linear": Linear(), "polynomial, power 1": Polynomial(1, 1, 1)}.items():
        ours, theirs = partial(fit_classifier, x, codes, kernel), data.z_scored(x)
        times = race({OURS: ours, "LIBSVM": partial(peer.fit, theirs, codes)}, repeats)
        row(
            name,
            seconds(times),
            f"**{speedup(times):.1f}×**",
            f"{times[OURS].result.objective:.3f}",
        )


def regression(repeats: int) -> None:
    """ε-SVR with an RBF kernel, C = 10, ε = 0.1 and gamma = 1 / features."""
    header("ε-SVR", "fit, s (ours / LIBSVM)", "ratio", "largest difference in a prediction")
    for name, (x, y) in {"concrete": data.concrete(), "Friedman": data.friedman(20_000)}.items():
        peer = SVR(C=10, gamma=1 / x.shape[1], cache_size=peers.CACHE_MEGABYTES)
        ours = partial(fit_regressor, x, y, Rbf(1 / x.shape[1]), penalty=10)
        times = race({OURS: ours, "LIBSVM": partial(peer.fit, x, y)}, repeats)
        difference = times[OURS].result.model.decide(x[:1000])[:, 0] - peer.predict(x[:1000])
        size = f"{name}, {len(x):,} × {x.shape[1]}"
        row(size, seconds(times), f"**{speedup(times):.1f}×**", f"{abs(difference).max():.4f}")


def growth(repeats: int) -> None:
    """A linear fit on ever more rows."""
    header("linear, 20 features", "fit, s", "µs a row", "converged", "peak MB")
    for rows in (100_000, 300_000, 1_000_000):
        fit = partial(fit_classifier, *data.noisy_plane(rows), Linear())
        timing = race({OURS: fit}, repeats)[OURS]
        times = f"{timing.seconds:.2f}", f"{timing.seconds / rows * 1e6:.1f}"
        row(f"{rows:,} rows", *times, timing.result.converged, f"{traced(fit)[1]:.0f}")


def memory(repeats: int) -> None:
    """Peak memory beside the budget. The Gram matrix of these rows would take 298 GB."""
    x, codes = data.sine(1_200_000)
    header("sine, RBF", "budget MB", "peak MB", "s")
    for budget in (1024, 64):
        resources = Resources(memory_bytes=budget * 2**20)
        fit = partial(fit_classifier, x[:200_000], codes[:200_000], Rbf(0.5), resources=resources)
        timing, peak = traced(fit)
        row("fit 200,000 rows", budget, f"{peak:.0f}", f"{timing.seconds:.1f}")
    model = timing.result.model
    timing, peak = traced(partial(model.predict, x[200_000:], resources))
    task = f"predict 1,000,000 rows from {len(model.machines.vectors):,} vectors"
    row(task, budget, f"{peak:.0f}", f"{timing.seconds:.1f}")


FIRST_FIT = """
import time
import numpy as np
from kernelflow_ml.kernels import Rbf
from kernelflow_ml.svm import fit_classifier

x = np.random.default_rng(0).normal(size=(2000, 10))
start = time.perf_counter()
fit_classifier(x, (x[:, 0] * x[:, 1] > 0).astype(int), Rbf(0.1))
print(time.perf_counter() - start)
"""


def startup(repeats: int) -> None:
    """A process's first fit that is large enough for numba, with its cache empty and then full."""
    header("first fit of 2,000 rows in a process", "s")
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        for moment in ("after installing: compiles", "from then on: loads numba and SciPy"):
            printed = subprocess.check_output([sys.executable, "-c", FIRST_FIT], env=environment)
            row(moment, f"{float(printed):.1f}")


OTHER_PARTS = {part.__name__: part for part in (unscaled, regression, growth, memory, startup)}


def main() -> None:
    """Run the parts named on the command line."""
    names = [*data.SETS, *OTHER_PARTS]
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(names))
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of (3)")
    parser.add_argument(
        "--fashion",
        type=Path,
        default=Path("/usr/share/datasets/fashion-mnist"),
        help="the folder of Fashion-MNIST (%(default)s)",
    )
    options = parser.parse_args()
    if unknown := set(options.parts) - set(names):
        parser.error(f"no part is called {unknown.pop()}; choose from {', '.join(names)}")
    parts = [name for name in names if name in (options.parts or names)]
    describe_machine()
    if "fashion" in parts and not (options.fashion / data.FASHION_IMAGES).exists():
        print(f"fashion is skipped: {options.fashion} has no {data.FASHION_IMAGES}. See --fashion.")
        parts.remove("fashion")
    warm_up()
    if sets := [name for name in parts if name in data.SETS]:
        classification(sets, options.fashion, options.repeats)
    for name in parts:
        if name in OTHER_PARTS:
            OTHER_PARTS[name](options.repeats)


if __name__ == "__main__":
    main()
