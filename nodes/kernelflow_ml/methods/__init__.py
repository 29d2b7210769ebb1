"""The kernel methods other than the SVMs, and data to try them on.

A kernel method only counts and slices its rows, so they may be sparse if its kernel takes such.
"""
