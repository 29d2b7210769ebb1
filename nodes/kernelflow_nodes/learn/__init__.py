"""Learners and their models, in a folder for each family."""
