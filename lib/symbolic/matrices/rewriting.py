"""Rewriting polynomials with known equations, and deriving the equations that follow.

An equation becomes a rule that replaces its highest term by the rest. Where two rules overlap,
one product can be rewritten in two ways, and the difference is a new equation. This is
Buchberger's completion. It need not end, so it is taken one step at a time. Every rule is a
sum of multiples of the given equations, so whatever is rewritten to zero is zero.
"""

import heapq
from bisect import insort
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from lib.symbolic.matrices.polynomials import (
    Polynomial,
    monomial,
    rank,
    subtract,
    surround,
    times,
    without,
)
from lib.symbolic.protocol import Budget, Undecided

MAX_TERMS = 20_000
MAX_OVERLAPS = 200_000
TOO_LARGE = "the proof grew too large; try a smaller step"


@dataclass(eq=False)
class Rule:
    """Replace the product of `scalars` and `word` by `replacement`."""

    word: str
    scalars: str
    replacement: Polynomial
    retired: bool = False

    def applies(self, word: str, scalars: str) -> bool:
        """Say whether the term contains this rule's left side."""
        return self.word in word and not without(self.scalars, scalars)

    def rewrite(self, word: str, scalars: str, position: int) -> Polynomial:
        """Rewrite a term in which this rule's word starts at `position`."""
        left, right = word[:position], word[position + len(self.word) :]
        return surround(left, self.replacement, right, without(scalars, self.scalars))

    def equation(self) -> Polynomial:
        """Return the polynomial that this rule says is zero."""
        return subtract(monomial(self.word, self.scalars), self.replacement)


class Rewriter:
    """A growing set of rules. `consequences` gives the equations that come with each new rule."""

    def __init__(self, budget: Budget, consequences: Callable[[Rule], list[Polynomial]]) -> None:
        self.budget = budget
        self.consequences = consequences
        self.rules: list[Rule] = []
        self._overlaps: list[tuple[int, int, str, str, Rule, int, Rule, int]] = []
        self._arrival = count()

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        """Apply rules, highest term first, until none applies."""
        pending, queue = dict(polynomial), sorted(polynomial, key=rank)
        result: Polynomial = {}
        while queue:
            word, scalars = term = queue.pop()
            coefficient = pending.pop(term)
            if not coefficient:
                continue
            self.budget.tick()
            if len(queue) + len(result) > MAX_TERMS:
                raise Undecided(TOO_LARGE)
            for rule in self.rules:
                if rule.word in word and rule.applies(word, scalars):
                    break
            else:
                result[term] = coefficient
                continue
            for lower, factor in rule.rewrite(word, scalars, word.find(rule.word)).items():
                if lower in pending:
                    pending[lower] += coefficient * factor
                else:
                    pending[lower] = coefficient * factor
                    insort(queue, lower, key=rank)
        return result

    def add(self, equation: Polynomial) -> bool:
        """Record that a polynomial is zero, and say whether that was news."""
        equations, is_news = [equation], False
        while equations:
            if remainder := self.reduce(equations.pop()):
                equations += self._install(remainder)
                is_news = True
        return is_news

    def derive(self) -> bool:
        """Derive one more rule from the shortest overlaps. Return False if there is none."""
        while self._overlaps:
            _, _, word, scalars, first, i, second, j = heapq.heappop(self._overlaps)
            if first.retired or second.retired:
                continue
            if self.add(
                subtract(first.rewrite(word, scalars, i), second.rewrite(word, scalars, j))
            ):
                return True
        return False

    def _install(self, equation: Polynomial) -> list[Polynomial]:
        """Make a rule of a reduced equation, and return the equations now left to record."""
        highest = max(equation, key=rank)
        if highest == ("", ""):
            raise Undecided(
                "the hypotheses and inverses contradict each other (they imply 1 = 0), "
                "so the claim is about nothing"
            )
        leading = -equation.pop(highest)
        rule = Rule(*highest, {term: c / leading for term, c in equation.items()})
        superseded = [old for old in self.rules if rule.applies(old.word, old.scalars)]
        for old in superseded:
            old.retired = True
        self.rules = [old for old in self.rules if not old.retired] + [rule]
        for other in self.rules:
            self._queue_overlaps(rule, other)
            if other is not rule:
                self._queue_overlaps(other, rule)
        if len(self._overlaps) > MAX_OVERLAPS:
            raise Undecided(TOO_LARGE)
        return [old.equation() for old in superseded] + self.consequences(rule)

    def _queue_overlaps(self, first: Rule, second: Rule) -> None:
        for word, position in _overlaps(first, second):
            scalars = times(first.scalars, without(second.scalars, first.scalars))
            priority = len(word) + len(scalars), next(self._arrival)
            heapq.heappush(self._overlaps, (*priority, word, scalars, first, 0, second, position))


def _overlaps(first: Rule, second: Rule) -> Iterator[tuple[str, int]]:
    """Yield each word that starts with the first rule's, with where the second's starts in it."""
    a, b = first.word, second.word
    if not b:
        if first is not second and not set(first.scalars).isdisjoint(second.scalars):
            yield a, 0
        return
    position = a.find(b[0], first is second)
    while position >= 0:
        if b.startswith(a[position : position + len(b)]):
            yield a + b[len(a) - position :], position
        position = a.find(b[0], position + 1)
