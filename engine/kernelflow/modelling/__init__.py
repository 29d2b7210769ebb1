"""Learners, steps and pipelines: the bases that every package builds its own on."""
