"""An open workflow: its history, its file and its results."""
