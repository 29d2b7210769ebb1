"""What the canvas does to a workflow, as pure functions. No Qt here."""
