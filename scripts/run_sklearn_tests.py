"""Runs scikit-learn's own tests of `sklearn.svm` on our estimators. Arguments go to pytest.

Tests that never make one of the five estimators, such as LinearSVC's, are counted apart. Those
that fail for a reason of ours are listed in docs/scikit-learn.md.
"""

import sys
from collections import Counter
from typing import Any

import pytest
import sklearn.svm

import kernelflow_sklearn
from kernelflow_sklearn.base import BaseSvm

NAMES = ("SVC", "NuSVC", "SVR", "NuSVR", "OneClassSVM")
MODULES = ("sklearn.svm.tests.test_svm", "sklearn.svm.tests.test_sparse")


class Tally:
    """A pytest plugin that counts outcomes, by whether the test used an estimator of ours."""

    def __init__(self) -> None:
        self.outcomes: Counter[tuple[bool, str]] = Counter()
        self._used = False

    @pytest.fixture(autouse=True)
    def watch(self, monkeypatch: pytest.MonkeyPatch) -> None:
        take_parameters = BaseSvm._take_parameters

        def noting(*arguments: Any) -> None:
            self._used = True
            take_parameters(*arguments)

        self._used = False
        monkeypatch.setattr(BaseSvm, "_take_parameters", noting)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.when == "call" or not report.passed:
            self.outcomes[self._used, report.outcome] += 1


def main() -> int:
    for name in NAMES:
        setattr(sklearn.svm, name, getattr(kernelflow_sklearn, name))
    tally = Tally()
    # Without our own settings, which make every warning an error.
    options = ["-q", "--tb=line", "-o", "filterwarnings=", "-o", "addopts=", "--disable-warnings"]
    options += ["-p", "no:cacheprovider", "-p", "no:pytest-qt"]
    status = pytest.main([*options, "--pyargs", *MODULES, *sys.argv[1:]], plugins=[tally])
    print(f"scikit-learn {sklearn.__version__}")
    for (used, outcome), count in sorted(tally.outcomes.items(), reverse=True):
        print(f"{count:4} {outcome}, {'with' if used else 'without'} our estimators")
    return status


if __name__ == "__main__":
    sys.exit(main())
