"""Matrix identities in symbolic dimensions: a prover, and an independent exact search."""

from lib.symbolic.matrices.counterexamples import search
from lib.symbolic.matrices.prover import prove

__all__ = ["prove", "search"]
