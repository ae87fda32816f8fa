"""Bringing the hypotheses of a claim into the normal form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

import sympy as sp

from lib.symbolic import domain
from lib.symbolic.budget import Budget
from lib.symbolic.claim import Claim
from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import Atom, Place, Source
from lib.symbolic.prove.consequences import (
    SIGN_OF_NUMBER,
    equations_of,
    implied_by,
)
from lib.symbolic.prove.derivatives import differentiated
from lib.symbolic.prove.formulas import Writer
from lib.symbolic.prove.moments import Draws
from lib.symbolic.prove.polynomials import ONE, Polynomial, common_scalars, divided
from lib.symbolic.prove.signs import NONNEGATIVE, OF_PROPERTY, OF_RELATION
from lib.symbolic.prove.translation import Scope, Translator
from lib.symbolic.setting import opened
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import held_by
from lib.symbolic.syntax.solving import compares_indices, solutions
from lib.symbolic.syntax.tree import Statement, Written
from lib.symbolic.syntax.walk import (
    find,
    free_indices,
    general_entry,
    general_member,
    has,
    is_general,
    is_positive,
    is_whole,
    letter_of,
    letters,
    letters_of,
    places_of,
    substitute,
    walk,
)

LONGEST_QUOTED = 160  # characters of LaTeX, past which a formula in a reason is no help
_AVERAGES = {"mean": "the moments involved", "integral": "the integrals involved"}


class Hypotheses(Translator):
    """An algebra in which the hypotheses of a claim hold.

    Attributes
    ----------
    properties
        What is assumed of matrices, with the dummies at every value of which it holds. An
        inequality between matrices is here as a property of their difference.
    remaining
        The hypotheses that were not used up in solving for a letter.
    constraints
        Those, and what the ranges and values of the letters solved for ask of the others.
    """

    def __init__(self, claim: Claim, budget: Budget, typed: Sequence[Written] = ()) -> None:
        """What was `typed` lends its letters to the messages."""
        super().__init__(budget)
        self.claim, self.random, self._typed = claim, claim.random, typed
        self.is_regular = t.Regularity() in claim.given
        self.properties: list[tuple[Polynomial, t.Shape, str, list[Place]]] = []
        self.has_equations = False
        self._solved: list[tuple[Written, Written]] = []
        everything = (claim.goal, *claim.given)
        self._kept = _kept_letters(claim)
        self.remaining = given = [x for x in claim.given if not self._eliminates(x)]
        for statement in given:
            self._note_randomness(statement)
        self._join_draws()
        for moment in find(t.Moment, *everything):
            self._note_condition(moment.given)
        declared = [x for letter in find(t.Letter, *everything) for x in self._declared(letter)]
        solved = {letter_of(lone) for lone, _ in self._solved}
        self.constraints = [*given, *(x for x in declared if letters(x) & solved)]
        self.constraints += domain.conditions(*(value for _, value in self._solved))
        for statement in sorted([*declared, *given], key=_turn):
            self.assume(statement)
        # A mean that a hypothesis names is finite. That of a sum says nothing about its terms.
        operators = find(t.Moment | t.Integral, *map(self.prepared, given))
        self._finite = set() if has(t.Add, *operators) else {x.outline for x in self._averages()}

    def _averages(self) -> list[Atom]:
        return [x for x in self.atoms.values() if x.operation in _AVERAGES]

    def taken_as_finite(self) -> tuple[str, ...]:
        """The means and integrals used so far that no law or hypothesis shows to be finite."""
        used = {x.operation for x in self._averages() if x.outline not in self._finite}
        return tuple(words for operation, words in _AVERAGES.items() if operation in used)

    def value(self, formula: Written, scope: Scope | None = None) -> Polynomial:
        """The normal form of any plain formula."""
        return self.translate(self.prepared(formula), scope)

    def phrase(self, value: Polynomial, shape: t.Shape = ()) -> Written:
        """A value as a formula to show, in the reader's own letters where she has them."""
        phrases: dict[Polynomial, Written] = {}
        for named in find(t.Defined, *self._typed) + find(t.Entry, *self._typed):
            is_single = isinstance(named, t.Defined) and not (named.own or named.parameters)
            if is_single or (isinstance(named, t.Entry) and named.name):
                with suppress(Undecided):
                    phrases.setdefault(self.value(opened(named)), named)
        return Writer(self, phrases).formula(value, shape)

    def tex(self, value: Polynomial, size: t.Size = sp.S.One) -> str:
        tex = self.remembered(("tex", value, size), lambda: self.phrase(value, (size, size)).tex)
        return f"${tex}$" if len(tex) < LONGEST_QUOTED else "one expression"

    def prepared(self, formula: Written) -> Written:
        """A formula with its derivatives taken, and without the letters that were solved for."""
        formula = differentiated(formula, self.is_regular)
        for letter, value in self._solved:
            if letter_of(letter) in letters(formula):
                formula = substitute(formula, {letter: value})
        return formula

    def _eliminates(self, statement: Statement) -> bool:
        """Use an equation to be rid of a letter, which shows what that letter depends on."""
        if not t.is_equation(statement):
            return False
        for lone, value in solutions(self.prepared(statement)):
            letter = letter_of(lone)
            is_fit = letter in self.random or not (letters(value) & self.random)
            if is_fit and letter not in self._kept and not find(t.Moment, value):
                self._solved.append((lone, value))
                self.has_equations = True
                return True
        return False

    def _declared(self, letter: t.Letter) -> Iterator[Statement]:
        member = general_member(letter)
        for adjective in sorted(letter.properties - {"symmetric"}):
            yield t.Property(member, adjective)
        if "symmetric" in letter.properties and letter in letters_of(x for x, _ in self._solved):
            is_table = len(letter.ranges) == 2 and letter.is_number
            yield t.Relation("=", member, letter[places_of(member)[::-1]] if is_table else member.T)

    # Randomness, which has to be known before the first expectation is taken.

    def _note_randomness(self, statement: Statement) -> None:
        match statement:
            case t.Draws(outcomes, identical, given):
                places = {places_of(outcome) for outcome in outcomes}
                own = frozenset(letters_of(outcomes))
                if len(own) == len(outcomes) and places == {free_indices(statement)} != {()}:
                    known = self._note_condition(given)
                    if not any(source.places for source in known):
                        self.draws.append(Draws(own, len(places.pop()), identical, known))
            case t.Independent(outcomes) if len({*letters_of(outcomes)}) == len(outcomes):
                self.independent.append(letters_of(outcomes))
            case t.Distributed() if is_general(statement.outcome, statement):
                plain = self.prepared(statement)
                assert isinstance(plain, t.Distributed)
                self.laws.append(law := self.law(plain))
                known = self._note_condition(held_by(plain))
                if statement.independent and law.depth and not any(x.places for x in known):
                    identical = law.is_common
                    self.draws.append(Draws(frozenset({law.letter}), law.depth, identical, known))
            case t.Relation("=", first, second):
                self._note_known(first, second)
                self._note_known(second, first)

    def _join_draws(self) -> None:
        """Independent draws from one law are i.i.d., as are independent samples side by side."""
        for draws, law in product(list(self.draws), self.laws):
            is_alone = draws.letters == {law.letter} and draws.depth == law.depth
            if is_alone and not draws.identical and law.is_common and not draws.given:
                self.draws.insert(0, draws._replace(identical=True))
        for group in self.independent:
            alone = [x for x in self.draws if len(x.letters) == 1 and x.letters <= set(group)]
            samples = [x for x in alone if x.identical and x.depth == 1 and not x.given]
            joint = frozenset().union(*(x.letters for x in samples))
            if len(joint) > 1 and len({x.sizes[0] for x in joint}) == 1:
                self.draws.insert(0, Draws(joint, 1, identical=True))

    def normal_noise(self, owner: Statement, variance: Written, shape: t.Shape) -> Polynomial:
        """A new normal letter with mean zero, the same one each time for an owner."""
        letter = t.Letter(f"z_{{{self.claim.given.index(owner)}}}'", shape, "random")
        if letter not in self.random:
            self.random |= {letter}
            stated = t.Distributed(letter, t.Distribution("normal", (t.ZERO, variance)))
            self.laws.append(self.law(self.prepared(stated)))  # type: ignore[arg-type]
        return self.letter(letter)

    def _note_condition(self, given: Sequence[Written]) -> frozenset[Source]:
        known = self.condition(given, self.bind(free_indices(*given), {}))
        if known and known not in self.conditions:
            self.conditions.append(known)
        return known

    def _note_known(self, moment: Written, other: Written) -> None:
        """A letter that a moment equals is known given whatever that moment is conditional on."""
        if not isinstance(moment, t.Moment) or moment.law is not None or free_indices(other):
            return
        match [x for x in t.factors(other) if x is not t.identity(x.rows)]:
            case [t.Letter() as x]:
                pass
            case [t.Power(t.Letter() as x, t.Number(k))] if k and x.is_number and is_positive(x):
                pass
            case _:
                return
        is_whole = all(isinstance(each, t.Letter) for each in moment.given)
        is_own_mean = moment.operator == "E" and moment.operands[0] is other is x
        if is_whole and x in self.random - self._kept and (is_own_mean or x not in letters(moment)):
            self.determined.setdefault(x, self.condition(moment.given, {}))

    # Equations and signs.

    def assume(self, statement: Written, conditions: Sequence[t.Relation] = ()) -> None:
        """Record that a statement holds at each value of its indices that meets the conditions."""
        if compares_indices(statement):
            assert isinstance(statement, t.Relation)
            self.rewriter.add(self.indicator(statement, {}) - ONE)
            if statement.sign in ("<", ">"):
                self.rewriter.add(self.indicator(t.Relation("=", *statement.children), {}))
            return
        scope = self.bind(free_indices(statement, *conditions), {})
        match statement:
            case t.ForAll(inner, varied, more):
                for consequence in [inner, *self._identically(inner, varied)]:
                    self.assume(consequence, [*conditions, *more])
            case t.Relation("=", t.Call("rank", x), size) if size is t.written(x.columns):
                self.assume(t.Property(x, "full rank"), conditions)
            case t.Relation("!=", t.Call("det", x), t.ZERO):
                self.assume(t.Property(x, "invertible"), conditions)
            case t.Relation("!=", x, y) if (x - y).columns == 1 and not (x - y).is_number:
                self.assume(t.Property(x - y, "full rank"), conditions)
            case t.Relation("=", lhs, rhs):
                # As SB = I, the equation B = S^-1 also shows that B's square factors have inverses.
                for side, other in ((lhs, rhs), (rhs, lhs)):
                    if (base := t.inverted(side)) is not None and not scope:
                        self.rewriter.add(self.value(base * other) - ONE)
                included = self.product(*(self.indicator(x, scope) for x in conditions))
                difference = self.product(included, self.value(lhs - rhs, scope))
                self.assume_zero(difference, (lhs - rhs).shape, list(scope.values()))
            case t.Property(subject, adjective):
                for consequence in equations_of(subject, adjective):
                    self.assume(consequence, conditions)
                if not conditions:
                    self._assume_property(subject, adjective, scope)
            case t.Relation(sign, lhs, rhs) if sign in OF_RELATION and not conditions:
                self._assume_order(sign, lhs - rhs, scope)
            case t.Distributed():
                for consequence in implied_by(statement, has_law=not conditions):
                    self.assume(consequence, conditions)

    def is_unconstrained(self, letter: Written, beside: Written | None = None) -> bool:
        """Whether the hypotheses, but for one, leave a letter free to move over its range.

        A law does not bear on an equation that has no moment in it.
        """
        is_plain = beside is not None and not has(t.Moment, beside)
        others = [
            self.prepared(x)
            for x in self.constraints
            if beside not in (x, *x.children) and not (is_plain and isinstance(x, t.Distributed))
            if not _holds_for_every(x, letter)
        ]
        solved = [lone for lone, _ in self._solved]
        return not any(letters(letter) & letters(x) for x in (*others, *solved))

    def _identically(self, equation: Written, over: Sequence[Written]) -> Iterator[Statement]:
        """If an equation holds at every value of a letter, so does its derivative."""
        if not t.is_equation(equation):
            return
        gap = equation.gap
        for letter in [x for x in over if isinstance(x, t.Letter) and not x.ranges]:
            corner = t.Entry(t.Blocks(((gap,),)), (t.ONE, t.ONE))
            is_smooth = letter not in letters(*domain.conditions(t.Derivative(corner, (letter,))))
            is_open = letter.properties <= {*t.SIGNS, "probability"}
            is_random = letter.kind == "random" or (letter in self.random and find(t.Moment, gap))
            # A moment in which the letter is not seen may still move with it, through its law.
            is_hidden = any(letter not in letters(x) for x in find(t.Moment, gap))
            is_free = is_open and not is_random and self.is_unconstrained(letter, equation)
            if is_smooth and is_free and not is_hidden:
                slope = gap
                for _ in range(2):
                    if not letter.properties:
                        yield t.Relation("=", t.At(slope, (letter,), (t.ZERO,)), t.ZERO)
                    slope = t.Derivative(slope, (general_entry(letter, slope),))
                    yield t.Relation("=", slope, t.ZERO)

    def _assume_order(self, sign: str, gap: Written, scope: Scope) -> None:
        if gap.is_number:
            self.assume_sign(self.value(gap, scope), OF_RELATION[sign], list(scope.values()))
        elif sign != "!=":
            strength = "semidefinite" if "=" in sign else "definite"
            self.assume(t.Property(gap if ">" in sign else -gap, f"positive {strength}"))

    def _assume_property(self, subject: Written, adjective: str, scope: Scope) -> None:
        value, over = self.value(subject, scope), list(scope.values())
        if subject.is_number:
            adjective = SIGN_OF_NUMBER.get(adjective, adjective)
        if adjective == "integer":
            return
        if adjective not in OF_PROPERTY:
            self.properties.append((value, (subject.rows, subject.columns), adjective, over))
            self._atom_signs.clear()
            if adjective == "full rank":
                self.assume_sign(self.size(subject.rows - subject.columns), NONNEGATIVE, [])
            return
        entry, more = self.general_entry(value, subject.rows, subject.columns)
        self.assume_sign(entry, OF_PROPERTY[adjective], over + more)
        if adjective in ("probability", "binary"):
            self.assume_sign(ONE - entry, OF_PROPERTY[adjective], over + more)
        word = self.word_in(entry.scalar)
        chars = [char for char in word if char not in self.unit_places]
        ends = [self.unit_places[char] for char in word if char in self.unit_places]
        if len(chars) == 1 and len(set(ends)) == len(ends) and set(ends) <= {*over, *more}:
            for char in (chars[0], self.flip(chars[0])):
                self.entry_signs[char] = OF_PROPERTY[adjective]

    def assume_zero(self, value: Polynomial, shape: t.Shape, over: list[Place]) -> None:
        """Record an equation as a whole, block by block, entry by entry, and added up."""
        self.has_equations = True
        rows, columns = shape or (sp.S.One, sp.S.One)
        value = self.collapse(value)
        if not value:
            return
        plain = self._without_nonzero_factors(value)
        forms = [piece for piece, *_ in self.pieces(plain, rows, columns)]
        general = [(plain, over)] if over else []
        if tables := [self.atoms[x] for x in value.atoms if self.atoms[x].operation == "table"]:
            entry, more = self.general_entry(plain, rows, columns)
            general.append((self.collapse(entry), over + more))
        if over and not any(self.atoms[char].degree for char in value.atoms):
            forms.append(self.sum(value, over))
            if rows == columns == 1 and len(over) <= 2:
                forms.append(self.tabulated(value, over))
            elif columns == 1 and len(over) == 1:
                forms.append(self.sum(value * self.transpose(self.entry(ONE, over[0])), over))
        for equation, dummies in general:
            self.assume_everywhere(equation, dummies)
        # If the entries of its tables are now known, the whole would only lead back to them.
        entries = [table.arguments[0] for table in tables]
        if not entries or any(self.simplify(entry) == entry for entry in entries):
            for equation in [*forms, plain]:
                self.rewriter.add(self.simplify(equation))

    def _without_nonzero_factors(self, value: Polynomial) -> Polynomial:
        above = self.cleared(value)[0]
        if not above:
            return above
        common = [char for char in common_scalars(above) if 0 not in self.atom_sign(char)]
        return divided(above, "".join(common))

    def introduce_inverses(self) -> None:
        """Make the inverse of whatever is known to have one, so that it can be cancelled."""
        for value, (rows, columns), adjective, _ in list(self.properties):
            if adjective == "full rank":
                self.inverse(value if rows == columns else self.transpose(value) * value, columns)
            elif adjective in ("invertible", "positive definite", "negative definite"):
                self.inverse(value, rows)
        used = {char for rule in self.rewriter.rules for char in rule.equation.atoms}
        facts = [fact.value for fact in self.facts if 0 not in fact.sign]
        scalars = [char for char in sorted(used) if not self.atoms[char].shape]
        facts += [self.alone(x) for x in scalars if 0 not in self.atom_sign(x)]
        for value in facts:
            is_whole = all(self.atoms[x].operation != "reciprocal" for x in value.atoms)
            if is_whole and value.atoms <= used:
                self.reciprocal(value)


def _kept_letters(claim: Claim) -> frozenset[t.Letter]:
    """The letters that cannot be written as formulas, as they are conditioned on or drawn.

    A whole exponent stays too, since it alone allows a negative base.
    """
    named: list[Written] = []
    sought = None if claim.goal in claim.given else claim.goal
    for x in walk(claim.goal, *claim.given):
        match x:
            case t.Distributed(outcome, _, given) if letter_of(outcome) and x is not sought:
                named += [outcome, *given]
            case t.Moment(given=given) | t.Distributed(given=given) | t.ForAll(over=given):
                named += given
            case t.Draws() | t.Independent():
                named += x.children
            case t.Optimum(letter=letter) | t.Integral(variable=letter):
                named.append(letter)
            case t.Power(_, exponent) if is_whole(exponent):
                named.append(exponent)
    return letters(*named)


def _holds_for_every(statement: Statement, letter: Written) -> bool:
    """Whether a statement is made of every value of a letter, and is defined at each."""
    is_varied = isinstance(statement, t.ForAll) and letter in statement.over
    return is_varied and letter not in letters(*domain.conditions(statement))


def _turn(statement: Statement) -> int:
    """Conditions on indices come first, then signs, then algebra, and moments last."""
    if compares_indices(statement):
        return 0
    is_sign = isinstance(statement, t.Property) and statement.adjective in OF_PROPERTY
    moments = find(t.Moment, statement)
    if moments:  # a hypothesis that conditions on more may settle one that conditions on less
        return 5 if any(moment.given for moment in moments) else 6
    return 1 if is_sign else 4 if t.is_equation(statement) else 2
