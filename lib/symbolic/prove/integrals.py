"""Linear operators that act on some letters and let everything else out, and the integral."""

from __future__ import annotations

from collections.abc import Callable
from itertools import groupby, pairwise

import sympy as sp

from lib.symbolic.budget import Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import Place, dummies
from lib.symbolic.prove.inverses import Inverses
from lib.symbolic.prove.polynomials import ONE, ZERO, Polynomial, monomial, total, without
from lib.symbolic.syntax.tree import Letter

UNDER_THE_INTEGRAL = "differentiation under the integral sign"
_DEEPEST = 40
_MAY_DECAY = ("function", "exp", "reciprocal", "inverse", "power", "normal_cdf", "mean", "integral")


class Integrals(Inverses):
    """What an integral and an expectation have in common."""

    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self.is_regular = False
        self.rules: dict[str, None] = {}  # the theorems used so far

    def linear(
        self,
        value: Polynomial,
        varies: Callable[[str], bool],
        operator: Callable[[str], Polynomial],
        taken: frozenset[Place] = frozenset(),
        depth: int = 0,
    ) -> Polynomial:
        """Write what varies in terms of its entries, and apply the operator to each product."""
        results = []
        for (word, scalars), coefficient in self.simplify(value).items():
            self.budget.tick()
            inside = "".join(filter(varies, scalars))
            beside = taken | self.places(monomial(word, scalars))
            if opened := self._in_entries(word, inside, varies, beside):
                if depth > _DEEPEST:
                    raise Undecided("a moment could not be written in terms of entries")
                body, over = opened
                result = self.sum(self.linear(body, varies, operator, beside, depth + 1), over)
            else:
                result = operator(inside) * monomial(word)
            results.append(result * monomial("", without(scalars, inside), coefficient))
        return self.simplify(total(results))

    def _in_entries(
        self, word: str, scalars: str, varies: Callable[[str], bool], taken: frozenset[Place]
    ) -> tuple[Polynomial, set[Place]] | None:
        """Open one product or sum that varies. None if there is nothing left to open."""
        if any(map(varies, word)):
            cut, over = self._cut(word, varies, taken)
            return monomial(cut, scalars), over
        for char in scalars:
            rest = without(scalars, char)
            if self.atoms[char].operation == "sum":
                return self.opened(word, scalars, char, taken)
            inner, over = self.word_in(char), set()
            if traced := self.word_in(char, "trace"):
                (place,) = over = set(dummies([self.rows(traced)], taken))
                inner = self.flip(self.unit(place)) + traced + self.unit(place)
            cut, more = self._cut(inner, varies, taken | over)
            if over | more:
                return self.simplify(monomial(cut)) * monomial(word, rest), over | more
        return None

    def _cut(
        self, word: str, varies: Callable[[str], bool], taken: frozenset[Place]
    ) -> tuple[str, set[Place]]:
        """Put e_a e_a' on each side of what varies. A run with an inverse in it stays whole."""
        segments: list[tuple[str, bool]] = []
        for is_varying, group in groupby(word, varies):
            run = "".join(group)
            is_whole = any(self.atoms[char].operation == "inverse" for char in run)
            segments += [(x, is_varying) for x in (run if is_varying and not is_whole else [run])]
        cut, over = "", set[Place]()
        edge = "", False
        for (left, left_varies), (right, right_varies) in pairwise([edge, *segments, edge]):
            if left_varies or right_varies:
                size = self.columns(left) if left else self.rows(right)
                is_picked = left[-1:] in self.unit_places or right[:1] in self.unit_places
                if size is not sp.S.One and not is_picked:
                    (place,) = dummies([size], taken | over)
                    over.add(place)
                    cut = self.split_at(cut, place)
            cut += right
        return cut, over

    def integral(self, body: Polynomial, variable: Letter) -> Polynomial:
        """The integral over the real line. The variable occurs nowhere outside an integral."""

        def varies(char: str) -> bool:
            return any(source.letter is variable for source in self.atoms[char].sources)

        return self.linear(body, varies, lambda scalars: self._integral(scalars, variable))

    def _integral(self, scalars: str, variable: Letter) -> Polynomial:
        if all(self.atoms[x].operation not in _MAY_DECAY for x in self.contents(scalars)):
            raise Undecided("a term that does not die away is integrated over the whole line")
        term = monomial(scalars=scalars)
        if (atom := self.only_atom(term)) and atom.operation == "function" and atom.arguments[2]:
            (outcome, *_), *others = atom.arguments[1]
            used = self.sources(char for value, *_ in others for char in value.atoms)
            slopes = atom.arguments[3]
            if outcome == self.letter(variable) and all(x.letter is not variable for x in used):
                if not slopes:
                    return ONE
                if self.is_regular and all(position for position, _ in slopes):
                    self.rules[UNDER_THE_INTEGRAL] = None
                    return ZERO
        sources = [source for source in self.sources(scalars) if source.letter is not variable]
        return self.atom("integral", (term, variable), self.integral, sources=sources)
