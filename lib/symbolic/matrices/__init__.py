"""Matrix identities in symbolic dimensions: a prover, and an independent exact search.

Matrices are real, and every symbol in a shape is a positive integer. Both halves start from
`reading`. The prover is `polynomials`, `rewriting` and `algebra`, extended by `blocks`, `entries`
and `moments`, and driven by `translation`, `gradients` and `prover`. The search is `arithmetic`
and `evaluation`, fed by `sampling` and `distributions`, and driven by `counterexamples`.
Afterwards, `inverses` shortens the list of what a proof assumed.
"""

from lib.symbolic.matrices.counterexamples import search
from lib.symbolic.matrices.prover import prove

__all__ = ["prove", "search"]
