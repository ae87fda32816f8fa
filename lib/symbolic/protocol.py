"""What the judge asks of each branch of the checker, and what it gets back.

A branch offers two functions that share no algebra::

    prove(claim, budget) -> Proof        # raises Undecided when it finds none
    search(claim, budget) -> Evidence    # tries exact values
"""

import time
from dataclasses import dataclass

from sympy import Basic

from lib.symbolic.verdict import Counterexample


class Undecided(Exception):
    """No answer was reached. The message says why, in words for the student."""


class Budget:
    """A limit on this thread's processor time, so that a busy machine changes no verdict."""

    def __init__(self, seconds: float) -> None:
        self.deadline = time.thread_time() + seconds

    def share(self, fraction: float) -> "Budget":
        """Return a budget for a fraction of the time that is left."""
        return Budget(fraction * (self.deadline - time.thread_time()))

    def tick(self) -> None:
        """Raise `Undecided` once the time is spent. Every long loop calls this."""
        if time.thread_time() > self.deadline:
            raise Undecided("the time allowed ran out; try a smaller step, or raise `seconds`")


@dataclass(frozen=True)
class Claim:
    """That lhs = rhs wherever the hypotheses hold and both sides are defined."""

    lhs: Basic
    rhs: Basic
    given: tuple[Basic, ...] = ()


@dataclass(frozen=True)
class Proof:
    """What a proof rests on.

    `assumed` holds the matrices taken to be invertible and the scalars taken to be non-zero.
    `rules` names the theorems that were used without proof.
    """

    assumed: tuple[Basic, ...] = ()
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Evidence:
    """What trying values showed.

    `witnessed` says that at some point the hypotheses hold and both sides are defined.
    `counterexample` is such a point at which the sides differ.
    """

    witnessed: bool
    counterexample: Counterexample | None = None
