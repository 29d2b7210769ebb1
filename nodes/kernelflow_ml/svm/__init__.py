"""Support vector machines for classes, numbers and outliers."""

from kernelflow_ml.sparse import SparseRows
from kernelflow_ml.svm.classifier import Classifier, Multiclass, Prediction
from kernelflow_ml.svm.fitting import Fit, fit_classifier, fit_one_class, fit_regressor
from kernelflow_ml.svm.machines import Machines

__all__ = [
    "Classifier",
    "Fit",
    "Machines",
    "Multiclass",
    "Prediction",
    "SparseRows",
    "fit_classifier",
    "fit_one_class",
    "fit_regressor",
]
