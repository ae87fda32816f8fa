"""Trying values: a witness that the hypotheses can hold, and a counterexample if there is one.

Nothing here rewrites a formula, and nothing is shared with the prover, so each checks the other.
`evaluator` gives a formula's value, `sampler` a point that meets the hypotheses, and `truth` says
whether a statement holds there.
"""

from lib.symbolic.refute.evidence import Counterexample, Evidence
from lib.symbolic.refute.search import fails_at_once, forced_ties, search

__all__ = ["Counterexample", "Evidence", "fails_at_once", "forced_ties", "search"]
