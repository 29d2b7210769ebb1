"""The built-in nodes, a folder per category."""
