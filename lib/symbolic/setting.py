"""How a statement is read: what its letters stand for, what is random, what moves with what.

The prover and the search share this reading and nothing else, so it never guesses.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import product
from typing import Any

from lib.symbolic.claim import Claim
from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.laws import require_range
from lib.symbolic.syntax.solving import compares_indices, solutions
from lib.symbolic.syntax.tree import Letter, Statement, Written
from lib.symbolic.syntax.walk import (
    find,
    free_indices,
    has,
    letter_of,
    letters,
    letters_of,
    places_of,
    substitute,
    varying,
    walk,
)
from lib.symbolic.ties import ties

# An equation, the letter that it moves and that letter's value, and the rivals to that letter.
Link = tuple[t.Relation, Written | None, Written | None, frozenset[Letter]]

# Properties that tie one entry of a matrix to another.
_TIED = {"symmetric", "diagonal", "orthogonal", "idempotent"}
_TIED |= {x for x in t.MATRIX_PROPERTIES if x.endswith("definite")}


@lru_cache(maxsize=20_000)
def opened(formula: Written) -> Written:
    """The plain tree that a formula means."""
    match formula:
        case t.Defined(body=body) | t.Group(body=body):
            return opened(body)
        case t.Indexed(t.Defined(body=body, own=own), places):
            return substitute(opened(body), dict(zip(own, places, strict=True)))
        case t.Applied(function, arguments) if arguments == formula.parameters:
            return opened(function)
        case t.Applied(function, arguments):
            return opened(t.At(function, formula.parameters, arguments))
        case t.Entry(matrix, places):
            return t.Entry(opened(matrix), places)
        case t.Distributed(outcome, t.Distribution("density", (f,)), given, independent):
            density = opened(f)  # its first argument is a dummy, and means the outcome
            if isinstance(density, t.Function):
                if letter_of(density.arguments[0]) is None:
                    raise NotationError(
                        f"The first argument of ${f.tex}$ stands for the outcome, so it must be a "
                        "letter. Put any shift or scale among the parameters, after the semicolon."
                    )
                density = replace(density, arguments=(opened(outcome), *density.arguments[1:]))
            law = t.Distribution("density", (density,))
            return t.Distributed(opened(outcome), law, tuple(map(opened, given)), independent)
        case t.Derivative(body, variables):
            result = opened(body)
            for variable in variables:
                result = _derivative(result, variable)
            return result
    plain: Any = formula.map(opened)
    if hasattr(plain, "given"):  # to know [X_1, X_2] is to know each part
        plain = replace(plain, given=tuple(x for each in plain.given for x in _blocks(each)))
    named = plain.letters if isinstance(plain, t.At) else getattr(plain, "given", ())
    if others := [each for each in named if letter_of(each) is None]:
        raise NotationError(
            "Only a letter, or a row or an entry of one, can be conditioned on or given a value, "
            f"and not ${others[0].tex}$."
        )
    return plain


def _blocks(formula: Written) -> list[Written]:
    if not isinstance(formula, t.Blocks):
        return [formula]
    return [x for block in formula.children for x in _blocks(block) if letters(x)]


def _derivative(body: Written, typed: Written) -> Written:
    match variable := opened(typed):
        case t.Power(root, t.Number(power)) if power == 2 and (letter := letter_of(root)):
            if "positive" not in letter.properties or not root.is_number:
                raise NotationError(
                    f"To differentiate in ${typed.tex}$, declare ${root.tex}$ positive."
                )
            return t.Derivative(body, (root,)) / (2 * root)
        case t.Transpose(inner) if inner.is_number:
            return _derivative(body, inner)
    letter = letter_of(variable.body if isinstance(variable, t.Transpose) else variable)
    if letter is None:
        raise NotationError(
            f"Differentiate with respect to a letter or an entry, not ${typed.tex}$."
        )
    return t.Derivative(body, (variable,))


@dataclass(frozen=True)
class Setting:
    """The hypotheses of a whole chain, in plain form."""

    given: tuple[Statement, ...]

    @staticmethod
    @lru_cache(maxsize=64)
    def of(typed: tuple[Statement, ...]) -> Setting:
        plain = Setting(tuple(map(opened, typed)))  # type: ignore[arg-type]
        plain._require_identical_laws()
        return Setting(tuple(plain.limited(plain.read(each)) for each in typed))

    def read(self, typed: Statement) -> Statement:
        """A statement in plain form, with whatever moves with a variable written out."""

        @cache
        def visit(x: Written) -> Written:
            x = x.map(visit)
            match x:
                case t.Derivative(body, variables):
                    self._require_free_entries(variables)
                    return t.Derivative(self._following(body, variables), variables)
                case t.At(body, olds, news):
                    return t.At(self._following(body, olds), olds, news)
                case t.Optimum(objective, letter):
                    return replace(x, objective=self._following(objective, [letter]))
                case t.ForAll(inner, over) if moving := letters(*over):
                    return replace(x, statement=_written_out(inner, list(self._links(moving))))
                case t.Distributed():
                    require_range(x)
                case t.Independent():
                    self._require_whole(x)
                case t.Integral(body, variable):
                    return t.Integral(self._following(body, [variable]), variable)
                case t.Moment(operator, operands, given, t.Distributed() as law):
                    self._require_unconstrained(law, letters(*operands))
                    moved = tuple(
                        self._following(y, [law.outcome], is_drawn=True) for y in operands
                    )
                    return t.Moment(operator, moved, given, law)
            return x

        return visit(opened(typed))  # type: ignore[return-value]

    def limited(self, statement: Statement) -> Statement:
        """A hypothesis, kept to the values of its indices that the conditions on them allow."""
        own = set(free_indices(statement))
        found = [x for x in self.given if compares_indices(x) and set(free_indices(x)) <= own]
        if not found or compares_indices(statement):
            return statement
        return t.ForAll(statement, free_indices(statement), tuple(found))  # type: ignore[arg-type]

    # What moves with what.

    def _equations(self) -> list[t.Relation]:
        """The equations that may link letters. One with a derivative in it holds at a point.

        Unless it equates that derivative with a letter, which it may then be meant to define.
        """
        stated = [x for x in self.given if not (isinstance(x, t.ForAll) and letters(*x.over))]
        inner = [x.statement if isinstance(x, t.ForAll) else x for x in stated]
        equations = [x for x in inner if t.is_equation(x) and not compares_indices(x)]
        return [x for x in equations if not has(t.Derivative, x) or letters_of(x.children)]

    def _following(
        self, body: Written, variables: Sequence[Written], is_drawn: bool = False
    ) -> Written:
        """Write out the letters that a hypothesis makes functions of some variables."""
        moving = letters(*variables)
        links = list(self._links(moving))
        carried = [rivals if x is None else letters(x) for _, x, _, rivals in links]
        self._require_fixed_law(body, moving, frozenset().union(*carried))
        for count, (equation, follower, value, rivals) in enumerate(links, 1):
            used = letters(_written_out(body, links[count:]))
            is_unclear = bool(rivals & used)
            if follower is not None and value is not None and letters(follower) <= used:
                # An equation may only name a point, as lambda = y does, or model the data.
                is_point = letter_of(value) in moving
                defines = follower is equation.lhs and not _is_random(follower)
                is_mixed = bool(used & moving)
                is_unclear |= is_mixed and bool(rivals)
                is_unclear |= not is_drawn and (is_point or (is_mixed and not defines))
            if is_unclear:
                raise _ambiguous(equation, variables[0])
        for link, tied in ties(self.given, moving):
            if tied & letters(body) - moving:
                raise _ambiguous(link, variables[0])
        return _written_out(body, links)

    def followers(self, typed: Statement) -> Iterator[tuple[Written, Written]]:
        """Each letter that a hypothesis moved in a derivative or an optimum, and with what."""
        for x in find(t.Derivative | t.Optimum, opened(typed)):
            body, variables = (
                (x.objective, [x.letter]) if isinstance(x, t.Optimum) else (x.body, x.variables)
            )
            for _, follower, *_ in self._links(letters(*variables)):
                if follower is not None and letters(follower) <= letters(body):
                    yield follower, variables[0]

    def _links(self, moving: frozenset[Letter]) -> Iterator[Link]:
        """Each equation that the variables reach, with the letter that it moves and its value.

        Last come its rivals: the other letters that could move instead.
        """
        unused = [x for x in self._equations() if not find(t.Moment, x)]
        unclear: frozenset[Letter] = frozenset()  # letters that move, but in no known way
        while equation := next(([x] for x in unused if letters(x) & (moving | unclear)), None):
            (x,) = equation
            unused = [each for each in unused if each is not x]
            found = [pair for pair in solutions(x) if not letters(pair[0]) & moving]
            is_side = bool(found) and any(found[0][0] is side for side in x.children)
            is_stated = any(each is x for each in self.given)
            if has(t.Derivative, x):
                unclear |= (rivals := frozenset(letters_of(x.children)) - moving)
                yield x, None, None, rivals
            elif found and is_stated and (is_side or len(found) == 1) and not letters(x) & unclear:
                others = letters(*(lone for lone, _ in found[1:]))
                moving |= letters(found[0][0])
                yield x, *found[0], frozenset(y for y in others if y.kind != "constant")
            else:
                rivals = frozenset(y for y in letters(x) - moving if _could_solve(x, y))
                unclear |= rivals
                yield x, None, None, rivals

    def _require_free_entries(self, variables: Sequence[Written]) -> None:
        """Refuse to move a matrix whose entries are tied, as declared or as assumed."""
        for letter in filter(lambda x: x.shape[1:], letters(*variables)):
            stated = [x for x in self.given if isinstance(x, t.Property) and x.subject == letter]
            is_mirrored = any({*x.children} == {letter, letter.T} for x in self._equations())
            if is_mirrored or _TIED & {*letter.properties, *(x.adjective for x in stated)}:
                raise NotationError(
                    f"The entries of ${letter.tex}$ cannot move one at a time, so it has no one "
                    "derivative. To treat them as free, declare it a plain or an invertible matrix."
                )

    def _require_fixed_law(
        self, body: Written, moving: frozenset[Letter], carried: frozenset[Letter]
    ) -> None:
        """Refuse to move a letter on which, or on whose followers, an expectation's law depends."""
        moments = [x for x in find(t.Moment, body) if x.law is None]
        if not moments:
            return
        laws = [x for x in self.given if has(t.Moment | t.Distributed, x)]
        is_named = any(letters(x) & (moving | carried) for x in laws if not has(t.Derivative, x))
        inside = letters(*moments)
        if is_named or any(x.kind == "random" for x in inside & moving):
            raise NotationError(
                f"${moments[0].tex}$ depends on the letter that moves here through its "
                "distribution. Work out the expectation first."
            )

    def _require_unconstrained(self, law: t.Distributed, used: frozenset[Letter]) -> None:
        outcome = letters(law.outcome)
        links = list(self._links(outcome))
        held = {x for x in used - outcome if x.kind == "random"}
        bounds = [x for x in find(t.Relation, *self.given) if x.sign[0] in "<>"]
        loose = [equation for equation, follower, *_ in links if follower is None]
        loose += [x for x in bounds if varying(x) & outcome and varying(x) & held]
        if loose:
            raise NotationError(
                f"${loose[0].tex}$ ties other letters to ${law.outcome.tex}$, so they cannot be "
                "held fixed. Give the law as a hypothesis, and use the ordinary E and Var."
            )
        moved = letters(*(x for _, x, *_ in links if x is not None))
        if moved & letters(law.distribution):
            raise NotationError(f"The parameters of ${law.tex}$ depend on its own outcome.")

    # What is random.

    def _require_identical_laws(self) -> None:
        """Refuse "iid" for a law that changes with its index, unless what it rests on is iid."""
        samples = [x for x in self.given if isinstance(x, t.Draws) and x.identical]
        drawn = letters(*(x for sample in samples for x in sample.outcomes))
        for law in [x for x in self.given if isinstance(x, t.Distributed)]:
            own = law.distribution
            parts = walk(own, into=lambda x: () if letter_of(x) in drawn else x.children)
            changes = {*parts} & {*free_indices(own)}
            if changes and letter_of(law.outcome) in drawn:
                raise NotationError(
                    f"The law ${law.tex}$ changes from draw to draw, so ${law.outcome.tex}$ "
                    "alone is not i.i.d. Call it independent, or name all that is drawn with it."
                )

    def _require_whole(self, independence: t.Independent) -> None:
        """Independence within each row is that of the whole letters only if rows are draws."""
        outcomes = independence.outcomes
        rows = set(map(places_of, outcomes))
        whole = dict.fromkeys(letters_of(outcomes))
        is_by_row = len(rows) == 1 and any(
            isinstance(x, t.Draws) and not x.given and set(outcomes) <= set(x.outcomes)
            for x in self.given
        )
        if rows != {()} and not is_by_row:
            names = ", ".join(letter.name for letter in whole)
            raise NotationError(
                f"${independence.tex}$ says nothing of the other members. State the independence "
                + (f"of the whole of ${names}$, with no index." if len(whole) > 1 else "")
                + (f"of all the ${names}_i$, with the one index $i$." if len(whole) < 2 else "")
            )

    def randomness(self, goal: Statement) -> Randomness:
        statements = (goal, *self.given)
        every = find(Letter, *statements)
        moments = [x for x in find(t.Moment, *statements) if x.law is None]
        inside = {id(x.law) for x in find(t.Moment, *statements)} - set(map(id, statements))
        laws = [x for x in find(t.Distributed, *statements) if id(x) not in inside]
        groups = find(t.Draws | t.Independent, *statements)
        drawn = [x.outcome for x in laws if letter_of(x.outcome)]
        drawn += [x for group in groups for x in group.outcomes]
        drawn += [x for each in moments for x in each.given]
        drawn += [x for law in laws for x in law.given]
        named = letters_of(drawn)
        random = {x for x in every if x.kind == "random" or (x in named and x.kind is None)}
        _require_outside_moments(statements, random)
        if goal not in self.given:
            _require_conditional(goal, random)
        parameters = {y for x in laws if x is not goal for y in varying(x.distribution)}
        matters = moments or laws or drawn or any(map(t.is_limit, walk(goal)))
        undeclared = [x for x in every if x.kind is None and x not in random and matters]
        return Randomness(
            frozenset(random),
            tuple(x for x in undeclared if x not in parameters),
            tuple(x for x in undeclared if x in parameters),
        )

    def claim(self, goal: Statement, random: frozenset[Letter]) -> Claim:
        return Claim(goal, self.given, random)


@dataclass(frozen=True)
class Randomness:
    """Letters that are random, that may or may not be, and that are a law's parameters."""

    random: frozenset[Letter]
    undeclared: tuple[Letter, ...]
    fixed: tuple[Letter, ...]


def _require_outside_moments(statements: Sequence[Statement], random: set[Letter]) -> None:
    """Refuse a random value for a constant in a moment: if g(a) is E[y - a], g(y) is not 0."""
    changes = [(x.body, x.letters, x.settings) for x in find(t.At, *statements)]
    changes += [(x.objective, (x.letter,), (x.value,)) for x in find(t.Optimum, *statements)]
    for body, olds, news in changes:
        for (old, new), moment in product(zip(olds, news, strict=True), find(t.Moment, body)):
            known = {x for x in moment.given if isinstance(x, Letter)}
            is_random = bool(varying(new) & random - known)
            if is_random and moment.law is None and letters(old) & letters(moment) - random:
                raise NotationError(
                    f"${new.tex}$ is random, so it cannot take the place of ${old.tex}$ inside "
                    f"${moment.tex}$. Work out the expectation first."
                )


def _require_conditional(goal: Statement, random: set[Letter]) -> None:
    """Refuse to prove a law that holds only given its parameters, unless it says so."""
    inside = {x.law for x in find(t.Moment, goal)}
    for law in [x for x in find(t.Distributed, goal) if x not in inside]:
        unnamed = varying(law.distribution) & random - letters(*law.given)
        if others := [x for x in find(Letter, law) if x in unnamed]:
            given = t.Distributed(law.outcome, law.distribution, (*law.given, *others))
            raise NotationError(
                f"${others[0].tex}$ is random, so a law with it in its parameters can hold only "
                f"given it. Write ${given.tex}$."
            )


def _written_out(formula: Written, links: Sequence[Link]) -> Any:
    for _, follower, value, _ in reversed(links):
        if follower is not None and value is not None:
            formula = substitute(formula, {follower: value})
    return formula


def _could_solve(equation: t.Relation, letter: Letter) -> bool:
    """Whether an equation has as many entries as a letter, and so might determine it."""
    room = Counter([*equation.gap.shape, *(index.size for index in free_indices(equation))])
    return Counter(size for size in letter.sizes if size != 1) <= room


def _is_random(formula: Written) -> bool:
    return any(letter.kind == "random" for letter in letters(formula))


def _ambiguous(link: Statement, variable: Written) -> NotationError:
    return NotationError(
        f"Given ${link.tex}$, it is not clear which letters move with ${variable.tex}$ and "
        "which are held fixed. Define the one that moves as a formula, with `let` or `define`, in "
        "place of that hypothesis."
    )
