"""Rewriting polynomials with known equations, and deriving the equations that follow.

An equation becomes a rule that replaces its highest term by the rest. Where two rules overlap,
one product can be rewritten in two ways, and the difference is a new equation. This is
Buchberger's completion. It need not end, so it is taken one step at a time. Every rule is a
sum of multiples of the given equations, so whatever is rewritten to zero is zero.
"""

import heapq
from bisect import insort
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count

from lib.symbolic.budget import Budget
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.polynomials import (
    MAX_TERMS,
    TOO_LARGE,
    Polynomial,
    leading,
    monomial,
    rank,
    times,
    without,
)


@dataclass(eq=False)
class Rule:
    """Replace the product of `scalars` and `word` by `replacement`."""

    word: str
    scalars: str
    replacement: Polynomial
    retired: bool = False

    def applies(self, word: str, scalars: str) -> bool:
        return self.word in word and not (self.scalars and without(self.scalars, scalars))

    def rewrite(self, word: str, scalars: str, position: int) -> Polynomial:
        """Rewrite a term in which this rule's word starts at `position`."""
        left, right = word[:position], word[position + len(self.word) :]
        rest = without(scalars, self.scalars)
        return Polynomial(
            {(left + w + right, times(s, rest)): c for (w, s), c in self.replacement.items()}
        )

    @property
    def equation(self) -> Polynomial:
        """The polynomial that this rule says is zero."""
        return monomial(self.word, self.scalars) - self.replacement


class Rewriter:
    """A growing set of rules. `consequences` gives the equations that come with each new rule."""

    def __init__(self, budget: Budget, consequences: Callable[[Rule], list[Polynomial]]) -> None:
        self.budget, self.consequences = budget, consequences
        self.rules: list[Rule] = []
        self._by_first: defaultdict[str, list[Rule]] = defaultdict(list)
        self._paired: set[Rule] = set()
        self._overlaps: list[tuple[int, int, str, str, Rule, Rule, int]] = []
        self._arrival = count()

    def reduce(self, polynomial: Polynomial) -> Polynomial:
        """Apply rules, highest term first, until none applies."""
        pending, queue = dict(polynomial), sorted(polynomial, key=rank)
        result = Polynomial()
        while queue:
            word, scalars = term = queue.pop()
            if not (coefficient := pending.pop(term)):
                continue
            if (rule := self._rule_for(word, scalars)) is None:
                result[term] = coefficient
                continue
            self.budget.tick()
            if len(queue) + len(result) > MAX_TERMS:
                raise Undecided(TOO_LARGE)
            for lower, factor in rule.rewrite(word, scalars, word.find(rule.word)).items():
                if lower not in pending:
                    insort(queue, lower, key=rank)
                pending[lower] = pending.get(lower, 0) + coefficient * factor
        return result

    def _rule_for(self, word: str, scalars: str) -> Rule | None:
        for char in word + scalars:
            for rule in self._by_first.get(char, ()):
                if rule.applies(word, scalars):
                    return rule
        return None

    def add(self, equation: Polynomial) -> bool:
        """Record that a polynomial is zero, and say whether that was news."""
        equations, is_news = [equation], False
        while equations:
            if remainder := self.reduce(equations.pop()):
                equations += self._install(remainder)
                is_news = True
        return is_news

    def _install(self, equation: Polynomial) -> list[Polynomial]:
        """Make a rule of a reduced equation, and return the equations now left to record."""
        highest = max(equation, key=rank)
        if highest == ("", ""):
            raise Undecided(
                "the hypotheses and inverses contradict each other (they imply 1 = 0), "
                "so the claim is about nothing"
            )
        scale = 1 / leading(equation)
        monic = equation * (scale.numerator if scale.denominator == 1 else scale)
        rule = Rule(*highest, monomial(*highest) - monic)
        superseded = [old for old in self.rules if rule.applies(old.word, old.scalars)]
        for old in superseded:
            old.retired = True
            self.rules.remove(old)
            self._by_first[(old.word + old.scalars)[0]].remove(old)
        self.rules.append(rule)
        self._by_first[(rule.word + rule.scalars)[0]].append(rule)
        return [old.equation for old in superseded] + self.consequences(rule)

    def derive(self) -> bool:
        """Derive one more rule from the shortest overlaps. Return False if there is none."""
        for rule in [rule for rule in self.rules if rule not in self._paired]:
            self.budget.tick()
            self._paired.add(rule)
            for other in self.rules:
                if other in self._paired:
                    self._queue(rule, other)
                    if other is not rule and other.word + rule.word:
                        self._queue(other, rule)
        while self._overlaps:
            *_, word, scalars, first, second, position = heapq.heappop(self._overlaps)
            if not (first.retired or second.retired) and self.add(
                first.rewrite(word, scalars, 0) - second.rewrite(word, scalars, position)
            ):
                return True
        return False

    def complete(self, wanted: Callable[[Rule], bool], most: int) -> None:
        """Derive, at most so many times, what follows from some of the rules among scalars."""
        tried: set[tuple[Rule, Rule]] = set()
        for _ in range(most):
            rules = [rule for rule in self.rules if not rule.word and wanted(rule)]
            pairs = [(a, b) for k, a in enumerate(rules) for b in rules[:k] if (a, b) not in tried]
            for a, b in sorted(pairs, key=lambda pair: len(_multiple(*pair))):
                tried.add((a, b))
                scalars = _multiple(a, b)
                if any(_overlaps(a, b)) and self.add(
                    a.rewrite("", scalars, 0) - b.rewrite("", scalars, 0)
                ):
                    break
            else:
                return

    def _queue(self, first: Rule, second: Rule) -> None:
        for word, position in _overlaps(first, second):
            scalars = _multiple(first, second)
            priority = len(word) + len(scalars), next(self._arrival)
            heapq.heappush(self._overlaps, (*priority, word, scalars, first, second, position))


def _multiple(first: Rule, second: Rule) -> str:
    return times(first.scalars, without(second.scalars, first.scalars))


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
