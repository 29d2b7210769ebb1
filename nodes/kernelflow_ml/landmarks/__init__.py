"""Approximate support vector machines for many rows, whose functions rest on a few: the landmarks.

`loss.py` says what is minimised, `features.py` over which functions, and `descent.py` how.
Importing this package loads scipy.linalg.
"""

from kernelflow_ml.landmarks.fitting import fit_classifier, fit_regressor

__all__ = ["fit_classifier", "fit_regressor"]
