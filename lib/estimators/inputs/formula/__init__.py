"""Formulas, on top of formulaic. Start at ``recipe``, which the other modules serve."""
