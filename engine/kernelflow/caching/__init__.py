"""Results by content key, in memory and on disk."""
