"""Executing a plan: one runner for the command line, Python and the canvas."""
