"""What the estimators return: fits, predictions, effects, tests and their tables."""
