"""Nodes that pick, rename, convert and compute columns."""
