"""Loops: cross-validation and the parameter search."""
