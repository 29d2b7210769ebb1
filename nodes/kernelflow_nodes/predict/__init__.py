"""The Predictor, and what it asks of a model."""
