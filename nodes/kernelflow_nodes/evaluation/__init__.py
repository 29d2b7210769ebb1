"""What the scorers, the loops, Test & Score and the Tuner share: metrics, folds and searches."""
