"""Nodes that make the mathematics visible: example data, the Gram matrix, the explicit map."""
