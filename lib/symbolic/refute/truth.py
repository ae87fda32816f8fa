"""Whether a statement holds at a point and, if it does not, where it fails."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations, product
from random import Random

from lib.symbolic.refute import functions, laws, matrices, ranges
from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute.evaluator import Places, Scope, Table
from lib.symbolic.refute.matrices import Matrix
from lib.symbolic.refute.polynomials import Scalar, Variable
from lib.symbolic.refute.reals import Intractable, Real, Undefined
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Letter, Written
from lib.symbolic.syntax.walk import find, free_indices, letter_of, letters, unaveraged

ADJECTIVES = {
    "!=": "not zero",
    "=": "zero",
    ">": "positive definite",
    ">=": "positive semidefinite",
    "<": "negative definite",
    "<=": "negative semidefinite",
}
_STEPS = [Fraction(sign, size) for size in (1, 10, 1000) for sign in (1, -1)]


@dataclass(frozen=True)
class Failure:
    """Where a statement fails. `pins` is the outcome, if it fails at one."""

    scope: Scope
    at: Places
    sides: Sequence[Matrix]
    pins: Mapping[Variable, Scalar] = field(default_factory=dict)
    compared: str = ""


def instances(
    statement: t.Statement, scope: Scope, at: Places
) -> Iterator[tuple[t.Statement, Scope, Places, tuple[t.Relation, ...]]]:
    """A hypothesis at each value of its indices, with any conditions on its arbitrary letters."""
    over: tuple[Written, ...] = ()
    conditions: tuple[t.Relation, ...] = ()
    if isinstance(statement, t.ForAll):
        over, conditions = statement.over, statement.conditions
        statement = statement.statement
    if arbitrary := find(Letter, *over):
        scope = scope.child({x: ranges.arbitrary(x, scope.world.sizes) for x in arbitrary})
    if isinstance(statement, t.Draws | t.Independent):
        yield statement, scope, at, ()
        return
    free = free_indices(statement, *conditions)
    on_letters = tuple(each for each in conditions if letters(each))
    on_indices = [each for each in conditions if not letters(each)]
    for here in scope.places([i for i in free if i not in at], at, on_indices):
        if isinstance(statement, t.ForAll):
            for inner, within, there, more in instances(statement, scope, here):
                yield inner, within, there, on_letters + more
        else:
            yield statement, scope, here, on_letters


def sides(statement: t.Relation | t.Property, scope: Scope, at: Places) -> list[Matrix]:
    if isinstance(statement, t.Property):
        return [scope.value(statement.subject, at)]
    lhs, rhs = statement.lhs, statement.rhs
    return [scope.shaped(lhs, rhs, at), scope.shaped(rhs, lhs, at)]


def subject(values: Sequence[Matrix]) -> Matrix:
    """The matrix of which a property, or a comparison, speaks."""
    return values[0] if len(values) == 1 else matrices.subtract(*values)


def adjective(statement: t.Relation | t.Property) -> str:
    return statement.adjective if isinstance(statement, t.Property) else ADJECTIVES[statement.sign]


def _holds(statement: t.Relation | t.Property, values: Sequence[Matrix]) -> bool:
    is_order = isinstance(statement, t.Relation) and statement.sign in t.ORDERS
    if is_order and not all(ranges.has("symmetric", side) for side in values):
        return False
    return ranges.has(adjective(statement), subject(values))


def failure(
    statement: t.Relation | t.Property,
    scope: Scope,
    at: Places,
    conditions: Sequence[t.Relation] = (),
) -> tuple[Failure | None, bool]:
    """An outcome at which a statement fails, and whether that answer is certain."""
    word, whole = adjective(statement), None
    try:
        whole = sides(statement, scope, at)
        if word == "zero" and matrices.is_zero(subject(whole)):
            return None, True
        noises = poly.variables(matrices.flat(*whole), "draw", "arbitrary")
    except Intractable as obstacle:
        if not obstacle.args or obstacle.args[0].role not in ("draw", "arbitrary"):
            raise
    if whole is None or conditions:
        used = [scope.tables.get(x, {}) for x in find(Letter, statement, *conditions)]
        noises = poly.variables((x for table in used for x in table.values()), "draw", "arbitrary")
    is_generic = word in ranges.GENERIC
    if is_generic and any(v.family in laws.OF_COUNTS for v in noises):
        # Each value of a count has a positive chance, so one good outcome shows nothing.
        return Failure(scope, at, whole or []), False
    for pins in _probes(noises, with_extremes=whole is not None and not is_generic):
        if any(failure(each, scope.pinned(pins), at)[0] for each in conditions):
            continue
        values = sides(statement, scope.pinned(pins), at) if whole is None else _at(whole, pins)
        found = None
        for case in poly.cases(poly.variables(matrices.flat(*values), "coin")):
            if not _holds(statement, here := _at(values, case)):
                found = Failure(scope, at, here, {**pins, **case})
                break
        if found and not (is_generic and noises):
            return found, _is_clear(word, found.sides)
        if is_generic and noises and not found:
            return None, not poly.variables([v.scalar for v in noises], "arbitrary")
    if is_generic and noises and not conditions:
        return found, False
    if word == "zero" and whole is not None and not conditions and noises:
        return Failure(scope, at, whole), False
    # Where each entry is a line in one variable, the extremes have settled its sign.
    is_monotone = whole is not None and all(
        len(poly.variables([x])) <= 1 and all(len(m) <= 1 for m, _ in poly.terms(x))
        for x in matrices.flat(*whole)
    )
    return None, not noises or (is_monotone and isinstance(statement, t.Property))


def _at(values: Sequence[Matrix], pins: Mapping[Variable, Scalar]) -> Sequence[Matrix]:
    return [matrices.substituted(side, pins) for side in values] if pins else values


def _probes(noises: list[Variable], with_extremes: bool) -> Iterator[dict[Variable, Scalar]]:
    chooser = Random(0)
    for reach in (1, 2, 3, 4, 6, 6, 10, 10) if noises else (1,):
        yield {v: chooser.choice(v.support[:-2][:reach]) for v in noises}
    if noises and with_extremes:
        yield from ({v: v.support[end] for v in noises} for end in (-2, -1))


def _is_clear(word: str, values: Sequence[Matrix]) -> bool:
    """Whether a failure stands even if what looks like a tie in the last digits is none."""
    matrix = subject(values)
    if Real not in map(type, matrices.flat(matrix)):
        return True
    if word in ranges.GENERIC:
        return False
    return word not in ranges.WEAKER or not ranges.has(ranges.WEAKER[word], matrix)


def better_point(
    claim: t.Optimum, scope: Scope, at: Places, is_allowed: Callable[[Scope], bool]
) -> Failure | None:
    """A point that beats the one claimed: the letter's own value, or a neighbour of the claim."""
    best = scope.setting([claim.letter], [claim.value], at)
    letter = find(Letter, claim.letter)[0]
    if poly.variables(best.tables[letter].values()) or letter in letters(claim.value):
        raise Intractable
    ranged = (each for x in ranges.declared(letter) for each in instances(x, best, {}))
    if any(failure(x, best, here)[0] for x, _, here, _ in ranged):  # type: ignore[arg-type]
        raise Undefined
    height = best.value(claim.objective, at)
    part = claim.letter
    every = scope.places(free_indices(part), at)
    cells = dict.fromkeys(matrices.flat(*(scope.cells(part, here) for here in every)))
    table = best.tables[letter]
    rivals: list[Table] = [table | {cell: scope.tables[letter][cell] for cell in cells}]
    rivals += [table | {cell: table[cell] + step} for step in _STEPS for cell in cells]
    for rival in (scope.child({letter: each}) for each in rivals):
        with suppress(Undefined):
            if is_allowed(rival):
                pair = [height, rival.value(claim.objective, at)]
                if ranges.has("negative" if claim.is_maximum else "positive", subject(pair)):
                    return Failure(rival, at, pair)
    return None


def known(law: t.Statement, scope: Scope, at: Places) -> list[Scalar]:
    """The scalars on which a law, or independence, is conditional."""
    given: list[Written] = list(getattr(law, "given", ()))
    if isinstance(law, t.Distributed):
        given += parts(law.distribution)
    found = []
    for part in given:
        for here in scope.places([i for i in free_indices(part) if i not in at], at):
            found += scope.revealed(part, here)
    return found


def parts(formula: Written) -> list[Written]:
    """The letters, members and entries in a formula that no ordinary moment averages out."""
    if letter_of(formula) is not None:
        return [formula]
    return [part for child in unaveraged(formula) for part in parts(child)]


def unlike_moments(law: t.Distributed, scope: Scope, at: Places) -> Failure | None:
    """The first of four moments in which an outcome differs from the law claimed for it."""
    source = laws.Source()
    wanted, actual = scope.draw(law, at, source), scope.value(law.outcome, at)
    own, given = set(source.made.values()), known(law, scope, at)
    means = laws.conditioning(given), lambda x: poly.mean(x, own.__contains__)
    columns = [actual, wanted]
    pair: list[Matrix] = []
    for order, name in enumerate(("means", "variances", "third moments", "fourth moments"), 1):
        if order == 2:
            columns = [matrices.subtract(*each) for each in zip(columns, pair, strict=True)]
            powers = [matrices.gram(matrices.transpose(column)) for column in columns]
        else:
            powers = [[[functions.whole_power(x, order)] for (x,) in each] for each in columns]
        pair = [matrices.mapped(*each) for each in zip(means, powers, strict=True)]
        if found := _differing(pair, scope, at, f"the {name}"):
            return found
    return None


def _differing(pair: list[Matrix], scope: Scope, at: Places, compared: str) -> Failure | None:
    if matrices.is_zero(subject(pair)):
        return None
    for pins in _probes(poly.variables(matrices.flat(*pair)), False):
        if not matrices.is_zero(subject(here := _at(pair, pins))):
            return Failure(scope, at, here, pins, compared)
    return None


def units(statement: t.Draws | t.Independent, scope: Scope) -> list[list[Scalar]]:
    """The groups of scalars that a statement calls independent of each other."""
    if isinstance(statement, t.Independent):
        wholes = [letter_of(outcome) or outcome for outcome in statement.outcomes]
        if free_indices(*wholes):
            raise Intractable
        return [scope.revealed(whole, {}) for whole in wholes]
    over = free_indices(*statement.outcomes)
    if not over:  # the entries of a vector, or the rows of a matrix
        rows = zip(*(scope.value(outcome, {}) for outcome in statement.outcomes), strict=True)
        return [matrices.flat(list(row)) for row in rows]
    return [
        matrices.flat(*(scope.value(outcome, here) for outcome in statement.outcomes))
        for here in scope.places(over, {})
    ]


def are_independent(statement: t.Draws | t.Independent, scope: Scope) -> bool:
    """Whether the groups are built, alike if need be, from variables that they do not share."""
    given = known(statement, scope, {})
    common, groups = laws.revealed(given), units(statement, scope)
    owns = [poly.ancestry(group) - common for group in groups]
    hidden = poly.ancestry(given) - common
    if any(a & b for a, b in combinations([*owns, hidden], 2)):
        return False
    if not (isinstance(statement, t.Draws) and statement.identical):
        return True
    first = sorted(owns[0])
    for group, own in zip(groups, map(sorted, owns), strict=True):
        if [v.family for v in own] != [v.family for v in first]:
            return False
        renamed = {v: w.scalar for v, w in zip(own, first, strict=True)}
        mine = [*group, *(x for v in own for x in v.parameters)]
        theirs = [*groups[0], *(x for v in first for x in v.parameters)]
        if not matrices.is_zero(matrices.subtract(matrices.substituted([mine], renamed), [theirs])):
            return False
    return True


def dependence(statement: t.Draws | t.Independent, scope: Scope) -> Failure | None:
    """Two moments that would agree if the groups were independent, or alike."""
    mean = laws.conditioning(known(statement, scope, {}))
    for first, second in combinations(units(statement, scope), 2):
        for r, s in product((1, 2), repeat=2):
            xs = [functions.whole_power(x, r) for x in first]
            ys = [functions.whole_power(y, s) for y in second]
            joint = [[mean(x * y) for y in ys] for x in xs]
            apart = [[mean(x) * mean(y) for y in ys] for x in xs]
            words = f"the mean of a product of powers {r} and {s}, and the product of their means"
            if found := _differing([joint, apart], scope, {}, words):
                return found
            if isinstance(statement, t.Draws) and statement.identical and r == s:
                pair = [[list(map(mean, each))] for each in (xs, ys)]
                if found := _differing(pair, scope, {}, f"the means of two draws to the power {r}"):
                    return found
    return None
