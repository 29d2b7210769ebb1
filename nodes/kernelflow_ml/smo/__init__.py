"""The solver of the one quadratic program behind every support vector machine."""
