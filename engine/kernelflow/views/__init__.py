"""Pictures of a node's results."""
