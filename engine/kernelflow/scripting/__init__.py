"""Running a user's Python code on tables, in a process of its own."""
