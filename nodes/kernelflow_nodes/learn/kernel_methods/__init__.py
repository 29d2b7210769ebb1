"""The kernel methods other than the SVMs: each node, with its model."""
