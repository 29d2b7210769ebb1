"""Drop-ins for the estimators of `sklearn.svm`, on Kernelflow's solver."""

from kernelflow_sklearn import kernels
from kernelflow_sklearn.classifiers import SVC, NuSVC
from kernelflow_sklearn.one_class import OneClassSVM
from kernelflow_sklearn.regressors import SVR, NuSVR

__all__ = ["SVC", "SVR", "NuSVC", "NuSVR", "OneClassSVM", "kernels"]
