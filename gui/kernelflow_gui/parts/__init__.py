"""The small parts that the panels are built from: widgets, layouts and background jobs."""
