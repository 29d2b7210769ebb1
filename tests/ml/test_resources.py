"""Threads, memory, progress and cancelling; and what gets loaded."""

import os
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from kernelflow_ml.kernels import Linear, Polynomial, Rbf
from kernelflow_ml.resources import Resources
from kernelflow_ml.svm import fit_classifier, fit_one_class, fit_regressor
from tests.ml import reference

FITS = {
    "tiles": lambda r: fit_classifier(*reference.classes(5000), Rbf(0.5), resources=r),
    "cache": lambda r: fit_classifier(
        *reference.classes(1500, features=150), Rbf(0.005), resources=r
    ),
    "batches": lambda r: fit_classifier(*reference.classes(2000, 30), Rbf(0.5), resources=r),
    "machines": lambda r: fit_classifier(
        *reference.classes(1500, 4), Rbf(0.5), probabilities=True, resources=r
    ),
    "features": lambda r: fit_classifier(
        *reference.classes(20_000, features=40), Linear(), resources=r
    ),
    "blocks": lambda r: fit_classifier(
        *reference.classes(700), Polynomial(3, 1, 1), penalty=1e5, resources=r
    ),
    "regression": lambda r: fit_regressor(*reference.wavy(2100), Rbf(0.5), nu=0.5, resources=r),
    "one class": lambda r: fit_one_class(reference.wavy(4200)[0], Rbf(0.5), resources=r),
}


class Cancelled(Exception):
    pass


def bits(fit, threads=1):
    machines = reference.machines_of(fit)
    decisions = machines.decide(machines.vectors, Resources(threads))
    arrays = fit.support, machines.coefficients.data, machines.biases, decisions
    return [array.tobytes() for array in arrays]


def peak_bytes(call):
    tracemalloc.start()
    try:
        call()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def run_python(code, **environment):
    command = [sys.executable, "-W", "error", "-c", code]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, timeout=100
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("name", FITS)
def test_the_same_bits_with_any_number_of_threads(name):
    one, two, five = (bits(FITS[name](Resources(threads)), threads) for threads in (1, 2, 5))
    assert one == two == five


def test_fits_side_by_side_disturb_neither_each_other_nor_blas():
    alone = [bits(fit(Resources(1))) for fit in FITS.values()]
    with threadpool_limits(2, user_api="blas"), ThreadPoolExecutor(4) as pool:
        before = threadpool_info()
        assert list(pool.map(lambda fit: bits(fit(Resources(1))), FITS.values())) == alone
        assert threadpool_info() == before


@pytest.mark.parametrize("name", FITS)
def test_progress_rises_through_the_fit(name, monkeypatch):
    monkeypatch.setattr("kernelflow_ml.team._SECONDS_BETWEEN_REPORTS", 0)
    fractions = []
    FITS[name](Resources(2, progress=fractions.append))
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    assert any(0.05 < fraction < 0.95 for fraction in fractions)


@pytest.mark.parametrize("reason", [Cancelled, KeyboardInterrupt])
@pytest.mark.parametrize("name", [*FITS, "prediction"])
def test_cancelling_ends_every_thread(name, reason, monkeypatch):
    monkeypatch.setattr("kernelflow_ml.team._SECONDS_BETWEEN_REPORTS", 0)
    model = FITS["tiles"](Resources()).model if name == "prediction" else None
    work = FITS.get(name, lambda r: model.predict(reference.wavy(50_000)[0], r))
    fractions, threads = [], threading.active_count()

    def progress(fraction):
        fractions.append(fraction)
        if len(fractions) == 12:
            raise reason

    with pytest.raises(reason):
        work(Resources(2, progress=progress))
    assert len(fractions) == 12
    assert threading.active_count() == threads


@pytest.mark.parametrize(
    ("rows", "features", "kernel"),
    [(20_000, 4, Rbf(0.5)), (4000, 300, Rbf(0.002)), (30_000, 60, Linear())],
)
def test_a_fit_stays_within_its_budget(rows, features, kernel):
    x, codes = reference.classes(rows, features=features, noise=0.1)
    fits = [fit_classifier(x, codes, kernel)]
    tight = Resources(2, memory_bytes=24 * 2**20)
    peak = peak_bytes(lambda: fits.append(fit_classifier(x, codes, kernel, resources=tight)))
    assert peak < tight.memory_bytes
    assert fits[1].converged
    assert fits[1].objective == pytest.approx(fits[0].objective, rel=1e-6)


def test_a_prediction_with_many_machines_stays_within_its_budget():
    x, codes = reference.classes(260, 26)
    model = fit_classifier(x, codes, Rbf(0.5)).model
    new, tight = reference.wavy(40_000)[0], Resources(2, memory_bytes=24 * 2**20)
    model.predict(x)
    assert peak_bytes(lambda: model.predict(new, tight)) < tight.memory_bytes
    assert len(model.machines.biases) * len(new) * 8 > 4 * tight.memory_bytes


def test_a_small_fit_and_its_prediction_load_neither_numba_nor_scipy():
    loaded = run_python(f"""
import sys
import numpy as np
from kernelflow_ml.kernels import Linear, Rbf
from kernelflow_ml.svm import fit_classifier

x = np.loadtxt({str(reference.DATA / "iris.csv")!r}, delimiter=",", skiprows=1, usecols=range(4))
for kernel in (Rbf(0.5), Linear()):
    model = fit_classifier(x, np.arange(150) // 50, kernel, multiclass="one_vs_rest").model
    model.predict(x.repeat(100, axis=0))
print(sorted({{"numba", "scipy"}} & set(sys.modules)))
""")
    assert loaded.strip() == "[]"


def test_compiling_needs_no_writable_folder(tmp_path):
    # With this setting numba may keep its cache only in a folder that cannot be made.
    (tmp_path / "a file").touch()
    nowhere = {
        "NUMBA_CACHE_LOCATOR_CLASSES": "UserProvidedCacheLocator",
        "NUMBA_CACHE_DIR": str(tmp_path / "a file" / "cache"),
    }
    code = """
import numpy as np
from kernelflow_ml.gram.tiles import add_lines

total = np.zeros(1)
add_lines(np.ones((1, 1)), np.zeros(1, np.intp), np.full(1, 3.0), total)
print(total[0], add_lines.stats.cache_path)
"""
    assert run_python(code, **nowhere).split() == ["3.0", "None"]
