"""Kernel values in bulk: tile by tile, so that a large Gram matrix never exists as a whole."""
