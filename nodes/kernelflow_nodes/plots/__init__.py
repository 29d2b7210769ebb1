"""Nodes whose point is a picture. They compute in `execute`, so that drawing is quick."""
