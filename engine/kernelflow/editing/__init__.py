"""What editors build on: pure edits of a workflow, and its JSON Schema."""
