"""Components: a workflow used as one node of another."""
