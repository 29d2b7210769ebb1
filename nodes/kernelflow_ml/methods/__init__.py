"""The kernel methods other than the SVMs, and data to try them on."""
