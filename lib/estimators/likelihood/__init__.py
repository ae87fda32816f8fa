"""Maximum likelihood for a log-density written in SymPy.

``model`` runs the steps: ``inputs`` checks the data, ``logarithms`` and ``density`` rewrite and
differentiate the formula, ``sample`` sums it over the rows, and ``interior`` judges the maximum.
"""

from lib.estimators.likelihood.model import mle

__all__ = ["mle"]
