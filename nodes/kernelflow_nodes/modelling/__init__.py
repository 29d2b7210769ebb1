"""What the learners with a kernel share, on top of the engine's bases."""
