"""Syntax to formulas: sums, brackets, scripts and functions."""

from __future__ import annotations

import re
from collections import deque
from fractions import Fraction

import sympy as sp

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import sizes
from lib.symbolic.syntax.text.chances import moment_of, require_supports
from lib.symbolic.syntax.text.functions import called, choose
from lib.symbolic.syntax.text.grammar import (
    Syntax,
    at,
    factors_of,
    fault,
    is_bracket,
    kind,
    spelled,
    texts,
)
from lib.symbolic.syntax.text.letters import Letters, loose_indices
from lib.symbolic.syntax.text.observations import called_on_data
from lib.symbolic.syntax.text.products import Products
from lib.symbolic.syntax.text.scope import Name, Scope, name_of, only_name, script_kind, symbols
from lib.symbolic.syntax.walk import free_indices, has_matrix, letter_of, places_of


class Reader(Letters):
    """Builds the formulas of one chain, through which a free index keeps its range."""

    def __init__(self, scope: Scope) -> None:
        super().__init__(scope)
        self.paired: set[str] = set()  # the j of each sum over i != j that was taken to run too
        self.outside: set[str] = set()  # indices that are free further along the line
        self.last_summed: t.Index | None = None

    def one(self, syntax: Syntax) -> t.Written:
        """A sum, or brackets that hold one."""
        if kind(syntax) in ("braces", "bracket", "bars"):
            syntax = syntax.children[1]
        if kind(syntax) == "inside":
            syntax, *others = syntax.children
            if others:
                raise fault(f"One formula belongs here, so `{others[0]}` cannot follow.", others[0])
        with at(syntax):
            formula = self._sum(syntax) if kind(syntax) == "sum" else self._infix(syntax)
            if self.scope.supports:
                require_supports(formula, self.scope.supports)
            return formula

    def _infix(self, comparison: Syntax) -> t.Written:
        left, sign, right, *others = comparison.children
        if kind(sign) != "INFIX" or others:
            raise fault(f"`{sign}` cannot stand inside a formula. Close the bracket first.", sign)
        return (t.Divide if sign == r"\over" else choose)(self.one(left), self.one(right))

    def _sum(self, syntax: Syntax) -> t.Written:
        terms: list[t.Written] = []
        signs, pending, is_open = [], list[str](), False
        for part in syntax.children:
            if kind(part) == "SIGN":
                pending.append(part)
                continue
            signs.append(-1 if terms and pending.pop(0) == "-" else 1)
            term = Products(self, part.children).product(pending.count("-"), signs[-1] < 0)
            is_first_sum = isinstance(term, t.Add) and not terms
            if part is not syntax.children[-1] or terms:
                is_grouped = len(part.children) == 1 and is_bracket(part.children[0])
                is_product = t.factors(term)[1:] and type(t.factors(term)[0]) is not t.Negative
                if is_grouped and not pending and (is_first_sum or is_product):
                    term = t.Group(term)
            if is_open:
                self._refuse_stray_index(terms, term, part)
            terms.append(term)
            pending, is_open = [], any(texts(x)[0] in (r"\sum", r"\prod") for x in part.children)
        return t.Add(tuple(sizes.alike(terms)), tuple(signs)) if terms[1:] else terms[0]

    def _refuse_stray_index(self, before: list[t.Written], term: t.Written, place: Syntax) -> None:
        last = t.factors(before[-1])[-1]
        for index in last.over if isinstance(last, t.Repeated) else ():
            is_named = index.name in {*self.bound, *self.paired} or index in free_indices(*before)
            if not is_named and index in loose_indices(term):
                raise fault(
                    f"A sum covers only the product after it, so this {index} is outside it. Put "
                    "brackets round all that is summed, as in `sum_i (a_i + b_i)`.",
                    place,
                )

    def items(self, brackets: Syntax) -> tuple[list[list[Syntax]], list[Syntax]]:
        """What brackets hold: rows of items, and then the items after a bar."""
        grid: list[list[Syntax]] = [[]]
        given: list[Syntax] = []
        row = grid[0]
        for part in brackets.children[1].children:
            if kind(part) == "GIVEN":
                row = given
            elif kind(part) == "SEMICOLON" and row is not given:
                grid.append(row := [])
            elif kind(part) in ("sum", "comparison"):
                row.append(part)
        return grid, given

    def whole_letters(self, items: list[Syntax]) -> tuple[t.Written, ...]:
        """Things that are given, or independent. A family may stand without its subscript."""
        before, self.families_allowed = self.families_allowed, True
        try:
            found: list[t.Written] = []
            for item in items:
                found.append(self.one(item) if kind(item) == "sum" else self._sample(item, found))
            return tuple(found)
        finally:
            self.families_allowed = before

    def _sample(self, item: Syntax, before: list[t.Written]) -> t.Written:
        """The x of x_1, ..., x_n. In x_1, x_2, ..., x_n, the first is taken off those before."""
        if item.children[1::2] != [".."]:
            raise fault("Condition on letters, as in `E[y | X]`, not on an event.", item)
        first, last = map(self.one, item.children[::2])
        if (letter := letter_of(last)) and letter is letter_of(first):
            if places_of(first) == (t.written(2),) and before and letter_of(before[-1]) is letter:
                first = before.pop()
            size = (*letter.ranges, letter.rows)[0]
            if (places_of(first), places_of(last)) == ((t.ONE,), (t.written(size),)):
                return letter
        raise fault("Dots stand for a whole sample here, as in `x_1, ..., x_n`.", item)

    def factor(self, factor: Syntax, following: deque[Syntax]) -> t.Written:
        """A letter, number or bracket with its scripts. A function takes its arguments along."""
        atom, *scripts = factor.children
        if name := name_of(factor):
            name, raised = self._split_exponent(called_on_data(name, following, self.scope))
            value, scripts = self.named(name) or self._usual(name, following)
            if _parameters(value):
                return self._applied(value, name, scripts, following)
            self._refuse_as_function(value, scripts, following)
            if raised is not None:
                return t.Power(value, raised)
        elif kind(atom) in ("NUMBER", "ONES") and atom in ("0", "1") and _is_lowered(scripts):
            pattern = "zeros" if atom == "0" else "ones"
            value = t.Filled(pattern, self.shape(scripts.pop(0).children[1]))
        else:
            value = self._atom(atom, scripts)
        return self.scripted(value, scripts)

    def _split_exponent(self, name: Name) -> tuple[Name, t.Written | None]:
        """In p^y_i the subscript is the exponent's, if y takes one and p does not."""
        kinds = [script_kind(script) for script in name.scripts]
        if kinds[-2:] == ["RAISED", "LOWERED"] and len(name.others) == 1:
            below = tuple(symbols(name.scripts[-1].children[1]))
            base = Name(name.stem, name.below[: -len(below)], name.scripts[:-2])
            exponent = Name(name.above, below, ())
            if self.scope.lookup(name.above, below) and not self.scope.lookup(*name[:2]):
                return base, self.named(exponent)[0]  # type: ignore[index]
        return name, None

    def _usual(self, name: Name, following: deque[Syntax]) -> tuple[t.Written, list[Syntax]]:
        """A letter that has a meaning without being declared."""
        stem, others = name.stem, name.others
        lowered = [x.children[1] for x in name.scripts if script_kind(x) == "LOWERED"]
        if stem in ("I", r"\iota"):
            blank = sizes.IDENTITY if stem == "I" else sizes.ONES
            return (sizes.sized(blank, self.shape(lowered[0])[0]) if lowered else blank), others
        if stem == "e" and not lowered and others and script_kind(others[0]) == "RAISED":
            self._refuse_tower(others)
            return t.Call("exp", self.one(others[0].children[1])), others[1:]
        if not self.scope.meanings.get((stem, "")):
            if stem in ("e", r"\pi") and not lowered:
                return (t.Call("exp", t.ONE) if stem == "e" else t.Pi()), others
            if stem == r"\delta" and len(name.below) == 2:
                known = [x for x in name.below if self.bound.get(x) or x in self.free]
                size = self.index(known[0]).size if known else None
                places = (self.place(x, size) for x in name.below)
                return t.Delta(*places), others
            if stem in self.scope.dummies and not lowered:
                return self.scope.dummies[stem], others
        raise self.undeclared(name, following)

    def _applied(
        self, function: t.Written, name: Name, scripts: list[Syntax], following: deque[Syntax]
    ) -> t.Written:
        primes = 0
        while scripts[primes:] and script_kind(scripts[primes]) == "PRIME":
            primes += 1
        parameters = _parameters(function)
        arguments, after = list(parameters), scripts[primes:]
        is_called = bool(following) and is_bracket(following[0], "(", scripted=True)
        if after and re.fullmatch(r"\^\(+\w+\)+", spelled(after[0])):
            raise NotationError("g^(2) has two readings. Type `g''(a)` or `g(a)^2`.")
        if is_called and function.is_number and "-" in texts(*scripts):
            raise NotationError("An inverse function is not read. For a reciprocal, type `1/g(a)`.")
        if is_called:
            brackets, *more = following.popleft().children
            grid, given = self.items(brackets)
            arguments = [self.one(item) for row in (*grid, given) for item in row]
            after = [*after, *more]
            for k, parameter in enumerate(parameters[: len(arguments)]):
                if (getattr(function, "family", function), parameter) in self.scope.squared:
                    arguments[k] = _root(arguments[k])
        if isinstance(function, t.Function):
            if function.is_density and name.below and len(arguments) < len(parameters):
                arguments += self.arguments(name.scripts[-1].children[1])
            if len(arguments) != len(parameters):
                raise NotationError(f"Give all the arguments, as in `{function}`.")
        if primes and function.is_number:  # a derivative, since a number needs no transpose
            if len(parameters) > 1 or not parameters[0].is_number:
                raise NotationError("Say what the derivative is in, as in `d/db f(b)`.")
            value: t.Written = t.Derivative(_at(function, parameters), parameters * primes)
            if tuple(arguments) != parameters:
                value = t.At(value, parameters, tuple(arguments))
            return self.scripted(value, after)
        if (result := moment_of(function, arguments)) is None:
            result = _at(function, tuple(arguments)) if is_called else function
        return self.scripted(result, [*scripts[:primes], *after])

    def _refuse_as_function(
        self, value: t.Written, scripts: list[Syntax], following: deque[Syntax]
    ) -> None:
        """A number that was defined without arguments, in f(b) or f', is not meant as a factor."""
        if not isinstance(value, t.Defined) or not value.is_number:
            return
        is_primed = not value.shape and bool(scripts) and script_kind(scripts[0]) == "PRIME"
        is_called = following and is_bracket(following[0], "(") and not scripts
        argument = only_name(following[0].children[0]) if is_called else None
        if is_primed or (argument and not argument.others):
            raise NotationError(
                f"{value} was defined with no arguments. To use it as a function, define it as in "
                f"`let {value}(b) = ...`. For a product, type `*`."
            )

    def arguments(self, brackets: Syntax) -> list[t.Written]:
        grid, given = self.items(brackets)
        if given or grid[1:]:
            raise fault("Separate these with commas.", brackets)
        return list(map(self.one, grid[0]))

    def _atom(self, atom: Syntax, scripts: list[Syntax]) -> t.Written:
        match kind(atom):
            case "NUMBER":
                return t.Number(Fraction(str(atom)))
            case "ONES":
                return sizes.ONES
            case "command":
                command, *parts = atom.children
                if command == r"\frac":
                    return t.Divide(*map(self.one, parts))
                return called({r"\binom": "choose"}.get(command, "sqrt"), [*map(self.one, parts)])
            case "bars":
                inside = self.one(atom)
                if atom.children[0] == r"\|":
                    scripts[:2] = [each for each in scripts[:2] if texts(each) != ["_", "2"]]
                is_length = atom.children[0] == r"\|" or inside.columns == 1
                return t.Call("abs" if inside.is_number else "norm" if is_length else "det", inside)
            case "bracket" | "braces":
                return self._bracket(atom, scripts)
        raise NotationError(f"`{atom}` cannot stand here. A derivative is written as `d/db f`.")

    def _bracket(self, brackets: Syntax, scripts: list[Syntax]) -> t.Written:
        grid, given = self.items(brackets)
        if given:
            raise NotationError("A bar for 'given' belongs inside E, Var or Cov: `E[y | X]`.")
        if brackets.children[0] == r"\langle":
            pair = self.arguments(brackets)
            if len(pair) != 2 or any(each.columns != 1 for each in pair):
                raise NotationError("An inner product takes two columns. Or type it as `a'b`.")
            return t.Multiply((t.Transpose(pair[0]), pair[1]))
        if grid[1:] or grid[0][1:]:
            return sizes.blocks([[self.one(item) for item in row] for row in grid])
        over = symbols(scripts[0].children[1]) if _is_lowered(scripts) else []
        if brackets.children[0] == "[" and over and all(x.rstrip("'").isalpha() for x in over):
            with self.binding(dict.fromkeys(over)):  # [x_i]_i is the vector of the x_i
                body = self.one(brackets)
                if body.is_number and len(set(over)) == len(over):
                    scripts.pop(0)
                    return t.Entrywise(body, tuple(map(self.index, over)))
                return body
        return self.one(brackets)

    def scripted(self, value: t.Written, scripts: list[Syntax]) -> t.Written:
        """A formula with its powers, primes and subscripts."""
        for count, script in enumerate(scripts):
            mark, *rest = script.children
            with at(script):
                match kind(mark):
                    case "PRIME":
                        if not has_matrix(value):
                            raise NotationError(
                                "A prime on a number could mean its derivative. Type that as "
                                "`d/da a^2`, or a transpose as `^\\top`."
                            )
                        value = t.Transpose(value)
                    case "FACTORIAL":
                        if count and kind(scripts[count - 1].children[0]) == "FACTORIAL":
                            raise NotationError("A double factorial is not read. Type `(a!)!`.")
                        value = t.Call("factorial", value)
                    case "LABEL":
                        value = t.Group(value, str(mark) or None)
                    case "RAISED":
                        self._refuse_tower(scripts[count:])
                        value = self._raised(value, rest[0])
                    case "LOWERED" if "=" in texts(script):
                        value = self.evaluated(value, script)
                    case "LOWERED":
                        value = self.entry(value, symbols(rest[0]))
                    case _:
                        raise NotationError("An accent goes on a letter.")
        return value

    def _refuse_tower(self, scripts: list[Syntax]) -> None:
        raised = [spelled(x) for x in scripts[:2] if script_kind(x) == "RAISED"]
        if raised[1:] and not {"^T", r"^\top"} & set(raised):
            raise NotationError("a^b^c has two readings. Type `(a^b)^c` or `a^(b^c)`.")

    def _raised(self, base: t.Written, exponent: Syntax) -> t.Written:
        *signs, last = texts(exponent)
        is_letter = (self.is_declared(last) or self.is_index(last)) and not base.shape
        if signs in ([], ["-"]) and (last == r"\top" or (last in ("T", "t") and not is_letter)):
            return t.Transpose(t.Power(base, t.written(-1)) if signs else base)
        if last.startswith("*"):
            raise NotationError(f"Declare {base!r:.60}^* with `let`, as a letter of its own.")
        if (signs, last) == (["-"], "1") and base.rows != base.columns:
            raise NotationError(
                f"Cannot invert {t.described(base)}, which is not square. The inverse of a product "
                "splits into the inverses of its factors only if each of them is square."
            )
        return t.Power(base, self.one(exponent))

    def evaluated(self, body: t.Written, script: Syntax) -> t.Written:
        """The body at the point that a subscript gives."""
        pairs = [item.children for item in self.items(script.children[-1])[0][0]]
        if any(len(pair) != 3 or pair[1] != "=" for pair in pairs):
            raise NotationError("Give the point as in `|_{b = c}`.")
        letters, values = (tuple(self.one(pair[k]) for pair in pairs) for k in (0, 2))
        for letter in letters:
            if letter_of(letter) is None:
                raise NotationError(f"Only a declared letter takes a value, unlike {letter}.")
        return t.At(body, letters, values)

    def shape(self, subscript: Syntax) -> t.Shape:
        """The n, or n x p, under an I, a 0 or a 1."""
        factors = factors_of(subscript)
        for k, each in enumerate(factors):
            if texts(each) in (["x"], [r"\times"]) and k:
                parts = (factors[:k], factors[k + 1 :])
                return tuple(sizes.as_size(Products(self, part).product()) for part in parts)
        return (*map(sizes.as_size, self.arguments(subscript)), sp.S.One)[:2]


def _root(square: t.Written) -> t.Written:
    is_square = isinstance(square, t.Power) and t.rational(square.exponent) == 2
    return square.children[0] if is_square else t.Call("sqrt", square)


def _is_lowered(scripts: list[Syntax]) -> bool:
    return bool(scripts) and script_kind(scripts[0]) == "LOWERED"


def _parameters(formula: t.Written) -> tuple[t.Written, ...]:
    head = formula.family if isinstance(formula, t.Indexed) else formula
    return head.arguments if isinstance(head, t.Function) else getattr(head, "parameters", ())


def _at(function: t.Written, arguments: tuple[t.Written, ...]) -> t.Written:
    if isinstance(function, t.Function):
        return t.Function(function.name, arguments, function.is_density)
    return t.Applied(function, arguments)  # type: ignore[arg-type]
