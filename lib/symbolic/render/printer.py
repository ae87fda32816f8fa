"""Where a formula needs brackets. `latex` and `plain` supply the signs."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from decimal import Decimal, localcontext
from enum import IntEnum
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import ClassVar, NamedTuple

from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.names import atoms, joined
from lib.symbolic.syntax.walk import bound, free_indices, has_matrix

LONGEST = 4_000  # characters, past which a formula is cut short
_DEEPEST = 120  # levels of nesting, likewise


class Level(IntEnum):
    """How tightly a formula holds together."""

    STATEMENT = 0
    SUM = 1
    NEGATIVE = 2
    PRODUCT = 3
    FRACTION = 4
    POWER = 5
    ATOM = 6


class Piece(NamedTuple):
    """Printed text. An open piece, such as a sum over i, would take in a factor on its right."""

    text: str
    level: Level = Level.ATOM
    is_open: bool = False


class Printer(ABC):
    """Prints a tree so that it reads back as the same tree."""

    signs: ClassVar[dict[str, str]]

    def __init__(self) -> None:
        self._printed: dict[t.Written, Piece] = {}
        self._depth = 0

    @abstractmethod
    def name(self, name: str) -> str:
        """A name, given in its one spelling."""

    @abstractmethod
    def word(self, text: str, role: str = "text") -> str:
        """Upright letters, as "text", an "operator" or the "name" of a distribution."""

    @abstractmethod
    def script(self, sign: str, text: str) -> str:
        """A subscript or superscript."""

    @abstractmethod
    def bracketed(self, text: str, pair: str = "()") -> str: ...

    @abstractmethod
    def fraction(self, top: Piece, bottom: Piece) -> Piece: ...

    @abstractmethod
    def derivative(self, body: t.Written, top: str, bottom: list[str]) -> Piece: ...

    @abstractmethod
    def grid(self, rows: list[list[str]]) -> str: ...

    @abstractmethod
    def labelled(self, body: t.Written, label: t.Written | str) -> Piece: ...

    def text(self, formula: t.Written) -> str:
        return self.piece(formula).text

    def piece(self, formula: t.Written) -> Piece:
        if formula not in self._printed:
            self._depth += 1
            piece = self._piece(formula) if self._depth < _DEEPEST else Piece(self.signs["..."])
            self._depth -= 1
            is_huge = len(piece.text) > 3 * LONGEST
            self._printed[formula] = Piece(self.signs["..."]) if is_huge else piece
        return self._printed[formula]

    def at(self, formula: t.Written, level: Level, may_be_open: bool = False) -> Piece:
        """A formula, in brackets if it holds together less tightly than asked."""
        piece = self.piece(formula)
        if piece.level >= level and (may_be_open or not piece.is_open):
            return piece
        return Piece(self.bracketed(piece.text))

    def listed(self, formulas: Iterable[t.Written]) -> str:
        return ", ".join(map(self.text, formulas))

    def terms(self, formula: t.Written) -> list[str]:
        """A formula in the parts between which a line may break."""
        if isinstance(formula, t.Relation):
            first, *rest = self.terms(formula.rhs)
            return [*self.terms(formula.lhs), f"{self.signs[formula.sign]} {first}", *rest]
        if not isinstance(formula, t.Add):
            return [self.text(formula)]
        may_be_open = [*map(_ends_clearly, formula.terms, formula.terms[1:]), True]
        parts, length = [self.at(formula.terms[0], Level.NEGATIVE, may_be_open[0]).text], 0
        for k, term in enumerate(formula.terms[1:], 1):
            if (length := length + len(parts[-1])) > LONGEST:
                return [*parts, f"+ {self.signs['...']}"]
            sign = "+" if formula.signs[k] > 0 else "-"
            parts.append(f"{sign} {self.at(term, Level.PRODUCT, may_be_open[k]).text}")
        return parts

    def operator(self, sign: str, body: t.Written) -> Piece:
        """A sign that covers the product after it."""
        return Piece(f"{sign} {self.at(body, Level.PRODUCT, True).text}", Level.FRACTION, True)

    def call(self, function: str, argument: t.Written) -> Piece:
        text = self.text(argument)
        if function == "factorial":
            return Piece(self.at(argument, Level.ATOM).text + "!", Level.POWER)
        if function in ("abs", "norm"):
            return Piece(self.bracketed(text, function))
        level = Level.ATOM if function in t.MATRIX_FUNCTIONS else Level.POWER
        name = self.signs.get(function) or self.word(function, "operator")
        return Piece(name + self.bracketed(text), level)

    def _piece(self, formula: t.Written) -> Piece:
        signs, text = self.signs, self.text
        match formula:
            case t.Number(value):
                return Piece(_decimal(value))
            case t.Pi():
                return Piece(self.name(r"\pi"))
            case t.Dimension(name) | t.Index(name) | t.Letter(name) | t.Defined(name):
                return self._named(name)
            case t.Indexed(family, places):
                return self._named(family.name, places)
            case t.Entry(matrix, places, name):
                if name or isinstance(matrix, t.Letter | t.Defined):
                    return self._named(name or matrix.name, places)  # type: ignore[attr-defined]
                return Piece(self.bracketed(text(matrix)) + self._places(places))
            case t.Delta(first, second):
                return self._named(r"\delta", (first, second))
            case t.Filled(pattern, (rows, columns)):
                sizes = [rows] if pattern == "identity" or columns == 1 else [rows, columns]
                level = Level.PRODUCT if sizes[1:] else Level.SUM
                below = signs["x"].join(self.at(t.written(x), level).text for x in sizes)
                return Piece(signs[pattern] + self.script("_", below))
            case t.Applied(function, arguments):
                return Piece(text(function) + self.bracketed(self.listed(arguments)), Level.POWER)
            case t.Function(name, arguments, is_density):
                head, cut = self._named(name, arguments[1:] * is_density, ", "), is_density or None
                return Piece(head.text + self.bracketed(self.listed(arguments[:cut])))
            case t.Add():
                return Piece(" ".join(self.terms(formula)), Level.SUM)
            case t.Negative(body):
                inner = self.at(body, Level.FRACTION, True)
                return Piece("-" + inner.text, Level.NEGATIVE, inner.is_open)
            case t.Multiply(factors):
                return self._product(factors)
            case t.Divide(top, bottom):
                return self.fraction(self.piece(top), self.piece(bottom))
            case t.Power(base, exponent):
                above = self.script("^", text(exponent))
                return Piece(self.at(base, Level.ATOM).text + above, Level.POWER)
            case t.Transpose(body):
                mark = "'" if has_matrix(body) else "^T"  # a prime on a number reads as a slope
                return Piece(self.at(body, Level.ATOM).text + signs[mark], Level.POWER)
            case t.Call(function, argument):
                return self.call(function, argument)
            case t.Blocks(grid):
                return Piece(self.grid([list(map(text, row)) for row in grid]))
            case t.Group(body, None):
                return Piece(self.bracketed(text(body)))
            case t.Group(body, label) if label is not None:
                return self.labelled(body, label)
            case t.Repeated(body):
                sign = signs["sum" if isinstance(formula, t.Sum) else "product"]
                # A second sign over the same index would end the first.
                last = t.factors(body)[-1]
                is_rebound = last is not body and not {*bound(formula)}.isdisjoint(bound(last))
                inside = self.at(body, Level.PRODUCT, not is_rebound).text
                return Piece(f"{sign}{self._limits(formula)} {inside}", Level.FRACTION, True)
            case t.Entrywise(body, over):
                return Piece(self.bracketed(text(body), "[]") + self.script("_", self.listed(over)))
            case t.Derivative(body, variables):
                count = self.script("^", str(len(variables))) if variables[1:] else ""
                bottom_row = list(map(text, variables))
                if count and len(set(variables)) == 1:
                    bottom_row = [self.at(variables[0], Level.ATOM).text + count]
                return self.derivative(body, signs["d"] + count, bottom_row)
            case t.At(body, letters, settings):
                pairs = (f"{text(a)} = {text(b)}" for a, b in zip(letters, settings, strict=True))
                below = self.script("_", ", ".join(pairs))
                return Piece(self.bracketed(text(body), "[]") + below, Level.POWER)
            case t.Integral(body, variable):
                inner = self.operator(signs["integral"], body)
                return inner._replace(text=f"{inner.text}{signs[' ']}d{text(variable)}")
            case t.Moment(operator, operands, given):
                inside = self._given(self.listed(operands), given)
                return Piece(signs[operator] + self.bracketed(inside, "[]"))
            case t.Distribution(family, parameters):
                name = signs.get(family) or self.word(family.capitalize(), "name")
                if family == "chi-squared":
                    return Piece(name + self.script("_", self.listed(parameters)))
                return Piece(name + self.bracketed(self.listed(parameters)))
        return Piece(self._statement(formula), Level.STATEMENT)

    def _statement(self, statement: t.Written) -> str:
        text, word = self.text, self.word
        match statement:
            case t.Relation():
                return " ".join(self.terms(statement))
            case t.Property(subject, adjective):
                return text(subject) + word(f" is {'a ' * (adjective == 'probability')}{adjective}")
            case t.Distributed():
                return self._law(statement) + word(", independent") * _shows_independence(statement)
            case t.Draws(outcomes, identical, given):
                drawn = self.bracketed(self.listed(outcomes)) if outcomes[1:] else text(outcomes[0])
                return self._given(drawn, given) + word(" iid" if identical else " independent")
            case t.Independent(outcomes):
                return self.listed(outcomes) + word(" are independent")
            case t.Regularity():
                return word("regularity")
            case t.ForAll(inner, (), conditions):
                return text(inner) + word(" for ") + self.listed(conditions)
            case t.ForAll(inner, over, conditions):
                limits = word(" with ") + self.listed(conditions) if conditions else ""
                return text(inner) + word(" for all ") + self.listed(over) + limits
            case t.Optimum(objective, letter, value, is_maximum):
                verb = word(" maximises " if is_maximum else " minimises ")
                return text(value) + verb + text(objective) + word(" over ") + text(letter)
        raise TypeError(f"A {type(statement).__name__} cannot be printed.")

    def _law(self, law: t.Distributed) -> str:
        outcome, parameters = self.text(law.outcome), law.distribution.parameters
        if law.distribution.family == "mean":
            return self.text(t.Relation("=", t.Moment("E", (law.outcome,), law.given), *parameters))
        if law.distribution.family == "finite":
            events = (
                self._given(f"{outcome} = {self.text(x)}", law.given) for x in parameters[::2]
            )
            return f",{self.signs[' ']}".join(
                f"{self.signs['Pr']}{self.bracketed(event)} = {self.text(chance)}"
                for event, chance in zip(events, parameters[1::2], strict=True)
            )
        shown = parameters[0] if law.distribution.family == "density" else law.distribution
        return f"{self._given(outcome, law.given)} {self.signs['~']} {self.text(shown)}"

    def _given(self, text: str, given: Sequence[t.Written]) -> str:
        return f"{text} {self.signs['|']} {self.listed(given)}" if given else text

    def _named(self, name: str, places: Sequence[t.Written] = (), comma: str = "") -> Piece:
        """A name, with the places under it."""
        atom, *others = atoms(name)
        if not others and not (places and atom.below):
            above = self.name(str(atom._replace(stem="", below="")))
            stem = self.name(str(atom._replace(above="")))
            level = Level.POWER if above else Level.ATOM
            return Piece(stem + self._places(places, comma) + above, level)
        text = self.name(name)
        if places:
            head = self.bracketed(text, "()" if others else "{}")
            return Piece(head + self._places(places, comma))
        is_sum = any(each.stem in "+-/" for each in atoms(name))
        is_call = others[0].stem == "(" and others[-1] == (")", "", "")
        is_closed = atom.stem in "([" and others[-1].stem in ")]"
        if is_call or is_closed:
            return Piece(text, Level.POWER)
        return Piece(text, Level.SUM if is_sum else Level.PRODUCT)

    def _places(self, places: Sequence[t.Written], comma: str = "") -> str:
        texts = list(map(self.text, places))
        # A comma keeps 1, 12 apart from 11, 2.
        is_short = not comma and all(re.fullmatch(r".|\\[a-zA-Z]+", text) for text in texts)
        below = joined(texts) if is_short else (comma or ",").join(texts)
        return below and self.script("_", below)

    def _product(self, factors: Sequence[t.Written]) -> Piece:
        first = self.piece(factors[0])
        is_negative = isinstance(factors[0], t.Negative) and not first.is_open
        is_phrase = isinstance(factors[0], t.Defined) and first.level == Level.PRODUCT
        last = first if is_negative or is_phrase else self.at(factors[0], Level.FRACTION)
        text = last.text
        for count, (before, factor) in enumerate(pairwise(factors), 2):
            if len(text) > LONGEST:
                text += " " + self.signs["..."]
                break
            last = self.at(factor, Level.FRACTION, may_be_open=count == len(factors))
            # Side by side, 2 and 3 would read as 23, and f and (x) as a value of f.
            is_number = re.match(r"(\\underbrace\{)*(\d|\\frac\{\d+\})", last.text)
            is_call = _is_function(before) and re.match(r"(\\left|\\bigl)?\(", last.text)
            text += (self.signs["*"] if is_number or is_call else " ") + last.text
        return Piece(text, Level.NEGATIVE if is_negative else Level.PRODUCT, last.is_open)

    def _limits(self, sign: t.Repeated) -> str:
        below = partial(self.script, "_")
        match sign.over, sign.conditions:
            case (index,), ():
                top = self.script("^", self.text(t.written(index.size)))
                return below(f"{self.text(index)}=1") + top
            case over, ():
                return below(self.listed(over))
            case (index,), (t.Relation("!=", left, right) as only,) if left is index:
                if index.name > getattr(right, "name", ""):  # i != j would read as every pair
                    return below(self.text(only))
            case (j, k), (t.Relation("<", a, b) as only,) if (a, b) == (j, k) and j.name < k.name:
                return below(self.text(only))
        return below(f"{self.listed(sign.over)} : {self.listed(sign.conditions)}")


def _ends_clearly(term: t.Written, following: t.Written) -> bool:
    """Whether no reader would take the next term to be under a sum that ends this one."""
    return set(bound(t.factors(term)[-1])).isdisjoint(free_indices(following))


def _is_function(formula: t.Written) -> bool:
    head = formula.family if isinstance(formula, t.Indexed) else formula
    return isinstance(head, t.Defined) and bool(head.parameters)


def _shows_independence(law: t.Distributed) -> bool:
    return law.independent and isinstance(law.outcome, t.Indexed | t.Entry)


def _decimal(value: Fraction) -> str:
    with localcontext(prec=value.numerator.bit_length() + value.denominator.bit_length()):
        return f"{Decimal(value.numerator) / value.denominator:f}"
