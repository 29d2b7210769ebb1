"""What gestures do to a workflow, as pure functions made of `kernelflow.edits`. No Qt here."""
