"""YAML that reads as people mean it, and is saved the way they wrote it."""
