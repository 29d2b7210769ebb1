"""What writing and reading PMML share."""

# Each of PMML's kernels: our name for it, and its attributes by our names for them.
KERNELS: dict[str, tuple[str, dict[str, str]]] = {
    "LinearKernelType": ("linear", {}),
    "PolynomialKernelType": ("polynomial", {"gamma": "gamma", "bias": "coef0", "power": "degree"}),
    "RadialBasisKernelType": ("rbf", {"gamma": "gamma"}),
    "SigmoidKernelType": ("hypertangent", {"kappa": "gamma", "delta": "coef0"}),
}
# The name of our extension, which marks a field whose values must have been normalized.
NORMALIZED = "kernelflow-normalized"
