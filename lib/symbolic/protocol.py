"""What the judge asks of each branch of the checker, and what it gets back.

A branch offers two functions that share no algebra::

    prove(claim, budget) -> Proof        # raises Undecided when it finds none
    search(claim, budget) -> Evidence    # tries exact values
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from sympy import Basic, Integer, Tuple

Coincidences = frozenset[tuple[Basic, Basic]]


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

    @property
    def whole(self) -> Tuple:
        """The sides and the hypotheses as one tree."""
        return Tuple(self.lhs, self.rhs, *self.given)


@dataclass(frozen=True)
class Proof:
    """What a proof rests on.

    `assumed` holds the matrices taken to be invertible, the scalars taken to be non-zero, and
    inequalities such as x > 0 under a logarithm. `rules` names the theorems used without proof.
    """

    assumed: tuple[Basic, ...] = ()
    rules: tuple[str, ...] = ()


@dataclass(frozen=True)
class Counterexample:
    """Exact values at which the two sides differ.

    Attributes
    ----------
    values : mapping
        The value of each dimension, scalar and matrix, keyed by its SymPy symbol.
    lhs : sympy.Basic
        What the left side comes to there.
    rhs : sympy.Basic
        What the right side comes to.
    """

    values: Mapping[Any, Any]
    lhs: Any
    rhs: Any


@dataclass(frozen=True)
class Evidence:
    """What trying values showed.

    `witnessed` says that at some point the hypotheses hold and both sides are defined.
    `counterexample` is such a point at which the sides differ. `forced` holds the coincidences,
    such as n = p, that all such points had in common.
    """

    witnessed: bool = False
    counterexample: Counterexample | None = None
    forced: Coincidences = frozenset()

    def including(self, sizes: Mapping[Basic, int]) -> "Evidence":
        """The evidence once the sides have been seen to agree at a point with these sizes."""
        pairs = {(a, b) for a, b in combinations(sizes, 2) if sizes[a] == sizes[b]}
        found = frozenset(pairs | {(a, Integer(size)) for a, size in sizes.items()})
        return Evidence(True, forced=found & self.forced if self.witnessed else found)
