"""Nodes that prepare tables for learning."""
