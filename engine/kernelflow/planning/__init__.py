"""From a workflow as written to a checked plan, without executing anything."""
