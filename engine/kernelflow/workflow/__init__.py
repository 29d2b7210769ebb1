"""A workflow as a value: its format, its variables, and the edits that give another."""
