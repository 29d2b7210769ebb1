"""Kernelflow's linear SVM beside LIBLINEAR's dual solver for the hinge loss.

python benchmarks/linear.py               everything, in about two minutes
python benchmarks/linear.py wide sparse   only these sets

The two do not solve quite the same problem: LIBLINEAR penalises the bias, as the weight of a
constant feature. Its tolerance bounds the same spread of gradients as our KKT gap, but it also
stops after 300 passes, converged or not. So it runs at our tolerance and at its own default of 0.1,
and every model is judged by the true objective, ½‖w‖² + C Σ hinge, of which less is better.
"""

import argparse
import warnings
from collections.abc import Callable
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from linear_data import documents, gaussian
from scipy.sparse import csr_matrix
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC
from svm import OURS, header, row
from svm_data import FASHION_IMAGES, fashion
from svm_timing import race

from kernelflow_ml.arrays import Floats, Indices, Rows
from kernelflow_ml.kernels import Linear
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import Fit, fit_classifier

TOLERANCES = 0.001, 0.1
FASHION = Path("/usr/share/datasets/fashion-mnist")


def shirts(folder: Path) -> tuple[Floats, Indices]:
    """Fashion-MNIST's T-shirts and shirts."""
    x, codes = fashion(folder, 60_000)
    chosen = np.isin(codes, (0, 6))
    return x[chosen], codes[chosen] // 6


# For each set: what it is, its rows, how many of them train, and C. The others are the test.
SETS: dict[str, tuple[str, Callable[[Path], tuple[Rows, Indices]], int, float]] = {
    "shirts": ("Fashion-MNIST, T-shirts against shirts", shirts, 11_000, 0.1),
    "wide": ("generated, wide", lambda _: gaussian(3_000, 5_000), 2_000, 1.0),
    "tall": ("generated, tall", lambda _: gaussian(110_000, 50), 100_000, 1.0),
    "sparse": ("generated, like text", lambda _: documents(110_000, 10**6), 100_000, 1.0),
}


def peers(x: Rows, codes: Indices, penalty: float) -> dict[tuple[str, float], Callable[[], Any]]:
    """A fit for each build of LIBLINEAR and each tolerance."""
    fits: dict[tuple[str, float], Callable[[], Any]] = {}
    for tolerance in TOLERANCES:
        model = LinearSVC(loss="hinge", C=penalty, tol=tolerance, max_iter=300, random_state=0)
        fits["LinearSVC", tolerance] = partial(model.fit, x, codes)
    if find_spec("liblinear"):
        from liblinear import liblinearutil

        problem = liblinearutil.problem(codes, csr_matrix(x), 1)  # Its copy is not timed.
        for tolerance in TOLERANCES:
            for threads in {1, Resources().threads}:
                options = f"-s 3 -B 1 -q -c {penalty} -e {tolerance}"
                options += f" -m {threads}" if threads > 1 else ""
                fit = partial(liblinearutil.train, problem, liblinearutil.parameter(options))
                fits[f"multicore on {threads}", tolerance] = fit
    return fits


def plane(result: Any) -> tuple[Floats, float]:
    """Anyone's weights and bias, positive for class 1."""
    if isinstance(result, Fit):
        machines = result.model.machines
        return machines.coefficients.data @ machines.vectors, machines.biases[0]
    if isinstance(result, LinearSVC):
        return result.coef_[0], result.intercept_[0]
    weights, bias = result.get_decfun(label_idx=result.get_labels().index(1))
    return np.array(weights), bias


def compare(title: str, x: Rows, codes: Indices, rows: int, penalty: float, repeats: int) -> None:
    """Print one set's row."""
    training = x[:rows], codes[:rows]
    ours = partial(fit_classifier, *training, Linear(), penalty=penalty)
    ours()  # Loads and compiles.
    times = race({OURS: ours, **peers(*training, penalty)}, repeats)
    fastest = [
        min((key for key in times if key[1] == tolerance), key=lambda key: times[key].seconds)
        for tolerance in TOLERANCES
    ]
    shown = [times[key] for key in (OURS, *fastest)]
    objectives, accuracies = [], []
    for weights, bias in (plane(timing.result) for timing in shown):
        margins = (2 * codes - 1) * (x @ weights + bias)
        objectives.append(weights @ weights / 2 + penalty * (1 - margins[:rows]).clip(0).sum())
        accuracies.append((margins[rows:] > 0).mean())
    row(
        f"{title}, {rows:,} × {x.shape[1]:,}, C = {penalty:g}",
        " / ".join(f"{timing.seconds:.3g}" for timing in shown),
        " / ".join(f"**{timing.seconds / shown[0].seconds:.1f}×**" for timing in shown[1:]),
        " / ".join(f"{objective:.6g}" for objective in objectives),
        " / ".join(f"{accuracy:.4f}" for accuracy in accuracies),
        f"{shown[0].result.gap:.1g}",
        " / ".join(name for name, _ in fastest),
    )


def main() -> None:
    """Run the sets named on the command line."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("sets", nargs="*", metavar="SET", help=", ".join(SETS))
    parser.add_argument("--repeats", type=int, default=3, help="runs to take the median of (3)")
    parser.add_argument("--fashion", type=Path, default=FASHION, help="its folder (%(default)s)")
    options = parser.parse_args()
    if unknown := set(options.sets) - set(SETS):
        parser.error(f"no set is called {unknown.pop()}; choose from {', '.join(SETS)}")
    names = options.sets or list(SETS)
    if "shirts" in names and not (options.fashion / FASHION_IMAGES).exists():
        print(f"shirts is skipped: {options.fashion} has no {FASHION_IMAGES}. See --fashion.")
        names.remove("shirts")
    if not find_spec("liblinear"):
        print("liblinear-multicore is not installed, so LinearSVC alone stands for LIBLINEAR.")
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"Cells with slashes give {OURS} / the fastest LIBLINEAR at 0.001 / the fastest at 0.1.")
    header("set", "fit, s", "ratio", "objective", "accuracy", "our gap", "the fastest")
    for title, load, rows, penalty in (SETS[name] for name in names):
        compare(title, *load(options.fashion), rows, penalty, options.repeats)


if __name__ == "__main__":
    main()
