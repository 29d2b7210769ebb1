"""The kernels as settings, and the one interface through which every learner uses them."""
