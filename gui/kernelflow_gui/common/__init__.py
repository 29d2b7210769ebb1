"""What the panels are built from: widgets, layouts and background tasks."""
