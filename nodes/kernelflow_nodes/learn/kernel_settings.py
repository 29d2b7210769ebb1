"""The kernels as settings. The first line of each docstring is its formula."""

import math
from abc import abstractmethod
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from kernelflow.extend import Automatic, InsteadOf, Variant
from kernelflow_ml import kernels
from kernelflow_ml.arrays import Floats


class KernelSettings(Variant):
    @abstractmethod
    def build(self, x: Floats) -> kernels.Kernel:
        """The kernel, with whatever was left out settled from the training rows `x`."""


class Linear(KernelSettings):
    """K(x, z) = x·z"""

    title: ClassVar[str] = "Linear"
    type: Literal["linear"] = "linear"

    def build(self, x: Floats) -> kernels.Kernel:
        return kernels.Linear()


class Polynomial(KernelSettings):
    """K(x, z) = (gamma · x·z + bias) ^ power"""

    title: ClassVar[str] = "Polynomial"
    type: Literal["polynomial"] = "polynomial"
    power: float = Field(default=2, gt=0, description="The degree; 1 gives a straight boundary.")
    bias: float = Field(default=1, description="The weight of the lower degrees.")
    gamma: float = Field(default=1, gt=0, description="The scale of the inner product.")

    def build(self, x: Floats) -> kernels.Kernel:
        return kernels.Polynomial(self.power, self.bias, self.gamma)


class Rbf(KernelSettings):
    """K(x, z) = exp(−gamma ‖x − z‖²), where gamma = 1 / (2 sigma²)"""

    title: ClassVar[str] = "RBF"
    type: Literal["rbf"] = "rbf"
    sigma: Annotated[float | None, Automatic("from the data")] = Field(
        default=None,
        gt=1e-150,
        lt=1e150,
        description="The width, as KNIME takes it. Smaller bends the boundary more.",
    )
    gamma: Annotated[float | None, InsteadOf("sigma"), Automatic("from the data")] = Field(
        default=None,
        gt=0,
        description="The width as scikit-learn takes it, instead of sigma. With neither, "
        "1 / (features × variance of all values).",
    )

    def build(self, x: Floats) -> kernels.Kernel:
        if self.sigma is not None:
            return kernels.Rbf(1 / (2 * self.sigma**2))
        return kernels.Rbf(self.gamma or kernels.default_gamma(x))

    def remark(self) -> str | None:
        if self.sigma is not None:
            return f"The same as gamma {1 / (2 * self.sigma**2):.6g}."
        return f"The same as sigma {_sigma(self.gamma):.6g}." if self.gamma else None


class Hypertangent(KernelSettings):
    """K(x, z) = tanh(kappa · x·z + delta)"""

    title: ClassVar[str] = "Hypertangent"
    type: Literal["hypertangent"] = "hypertangent"
    kappa: float = Field(default=0.1, description="The scale of the inner product.")
    delta: float = Field(default=0.5, description="The offset.")

    def build(self, x: Floats) -> kernels.Kernel:
        return kernels.Hypertangent(self.kappa, self.delta)


KernelChoice = Annotated[
    Linear | Polynomial | Rbf | Hypertangent,
    Field(discriminator="type", description="How the likeness of two rows is measured."),
]


def describe_kernel(kernel: kernels.Kernel) -> str:
    """A fitted kernel in a few words: "RBF, sigma 0.5, gamma 2"."""
    if isinstance(kernel, kernels.Rbf):
        return f"RBF, sigma {_sigma(kernel.gamma):.6g}, gamma {kernel.gamma:.6g}"
    parameters = (f"{name} {value:.6g}" for name, value in vars(kernel).items())
    return ", ".join([type(kernel).__name__, *parameters])


def _sigma(gamma: float) -> float:
    return math.sqrt(0.5 / gamma)
