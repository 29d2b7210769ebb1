"""Support vector machines: the three learners and their models."""
