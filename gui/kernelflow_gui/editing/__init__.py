"""Edits that the canvas makes: pure functions of a workflow, built on its single steps."""
