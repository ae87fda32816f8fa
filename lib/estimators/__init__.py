"""The estimators, from labelled inputs to tables."""
