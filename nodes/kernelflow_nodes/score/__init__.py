"""Nodes that compare predictions with the truth."""
