"""Kernels beyond the four of `kernels`: for histograms, texts and graphs, and their sums."""
