"""Kernelflow."""
