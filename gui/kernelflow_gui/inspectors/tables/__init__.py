"""Showing a table of any length: its cells, order, statistics, copy and export."""
