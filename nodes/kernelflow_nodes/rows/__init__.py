"""Nodes that pick, order, combine and sum up rows."""
