"""What trying values can show."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from lib.symbolic.syntax.tree import Function, Relation, Written, written


@dataclass(frozen=True)
class Counterexample:
    """Values at which the hypotheses hold and the claim fails. All are SymPy numbers or matrices.

    Attributes
    ----------
    point : mapping
        The value of each dimension, free index, letter and member of a family, keyed by formula.
        An unspecified function has an expression. A random letter is here only if the claim fails
        at one outcome, and not on average.
    lhs : sympy.Basic
        What the left side comes to. For a property it is the subject, and for an optimum the
        objective at the value claimed.
    rhs : sympy.Basic or None
        What the right side comes to. For an optimum it is the objective at `point`.
    outcomes : tuple
        The joint law of the random letters: each outcome's chance, with their values at it.
    noise : mapping
        The law, in words, of each symbol in `outcomes` that stands for an independent draw.
    compared : str
        What `lhs` and `rhs` are, if not the claim's own sides, such as "the variances".
    defined : mapping
        The values at `point` of the defined letters that show in the claim.
    """

    point: Mapping[Written, Any]
    lhs: Any
    rhs: Any
    outcomes: tuple[tuple[Any, Mapping[Written, Any]], ...] = ()
    noise: Mapping[Any, str] = field(default_factory=dict)
    compared: str = ""
    defined: Mapping[Written, Any] = field(default_factory=dict)

    @property
    def values(self) -> dict[Any, Any]:
        """The value of each dimension, scalar and matrix, keyed by its SymPy symbol."""
        letters = (key for key in self.point if not isinstance(key, Function))
        return _BySymbol({key.expr: self.point[key] for key in letters})


class _BySymbol(dict[Any, Any]):
    """Also takes a symbol that spells its name in another way, as b0 does b_0."""

    def __missing__(self, key: Any) -> Any:
        if not isinstance(key, sp.Basic) or (usual := written(key).expr) not in self:
            raise KeyError(key)
        return self[usual]


@dataclass(frozen=True)
class Evidence:
    """What a search found.

    Attributes
    ----------
    witnessed : bool
        Whether at some point the hypotheses hold and everything is defined.
    counterexample : Counterexample or None
        Such a point at which the goal fails.
    forced : tuple of Relation
        Ties among the sizes, such as n = p, without which some matrix lacks the rank it needs.
    obstacle : str
        Why there is no witness.
    value_of : callable
        The value of another plain formula at the counterexample, or None if it has none.
    """

    witnessed: bool = False
    counterexample: Counterexample | None = None
    forced: tuple[Relation, ...] = ()
    obstacle: str = ""
    value_of: Callable[[Written], Any] = lambda _: None
