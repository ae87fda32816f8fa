"""A run of factors to a product: how far a function, a sum, a derivative and a slash reach."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable
from typing import TYPE_CHECKING

from lib.symbolic.errors import NotationError
from lib.symbolic.render.prose import unicode_math
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import chances, sizes
from lib.symbolic.syntax.text.derivatives import Derivatives, is_d
from lib.symbolic.syntax.text.functions import USUAL, called
from lib.symbolic.syntax.text.grammar import (
    Syntax,
    at,
    factors_of,
    fault,
    is_bracket,
    kind,
    leaves,
    spelled,
    texts,
)
from lib.symbolic.syntax.text.limits import repeated, summed_symbol
from lib.symbolic.syntax.text.scope import name_of, only_name, script_kind
from lib.symbolic.syntax.text.vocabulary import FAMILIES
from lib.symbolic.syntax.walk import free_indices, letter_of, letters

if TYPE_CHECKING:
    from lib.symbolic.syntax.text.formulas import Reader


class Products:
    def __init__(self, reader: Reader, run: Iterable[Syntax]) -> None:
        self.reader = reader
        self.run = deque(run)

    def product(self, negations: int = 0, is_subtracted: bool = False) -> t.Written:
        """The whole run. A minus sign before it goes on its first factor."""
        run, factors, last = self.run, list[t.Written](), None
        if not run:
            raise NotationError("A formula is missing here.")
        while run:
            sign = run.popleft() if kind(run[0]) in ("TIMES", "SLASH", "EVALUATE") else None
            if sign is not None and not factors:
                raise fault(f"A formula is missing before `{sign}`.", sign)
            if sign is not None and kind(sign) == "EVALUATE":
                self._evaluate(factors, is_bracket(last))
                continue
            is_negative = kind(run[0]) == "SIGN" and run.popleft() == "-"
            last = run[0]
            with at(last):
                _require_seen(last, not (factors or negations or is_subtracted or len(run) > 1))
                if sign is None and factors:
                    self._refuse_as_subscript(last, factors[-1])
                value = self._unit()
                if sign is None and factors and not value.is_number:
                    self._refuse_as_transpose(last, factors[-1])
                leads = not factors and not negations and run and kind(run[0]) == "factor"
                if leads and is_bracket(last) and isinstance(value, t.Multiply):
                    value = t.Group(value)
                value = t.Negative(value) if is_negative else value
                if sign == "/":
                    if isinstance(value, t.Repeated) and not is_bracket(last):
                        _refuse_trailing_constant(value.body)
                    factors = [t.Divide(sizes.product(factors), value), *self._after_slash()]
                else:
                    factors.append(value)
        for _ in range(negations):
            factors[0] = t.Negative(factors[0])
        return sizes.product(factors)

    def _refuse_as_transpose(self, brackets: Syntax, value: t.Written) -> None:
        touches = is_bracket(brackets, "(", scripted=True) and not next(leaves(brackets)).start_pos
        if touches and getattr(value, "name", "") == "t":
            raise NotationError("t is a letter here, so t(A) has two readings. Type `A'` or `t A`.")

    def _refuse_as_subscript(self, factor: Syntax, before: t.Written) -> None:
        """Yi is more likely an entry of Y than Y times i."""
        name, is_array = name_of(factor), isinstance(before, t.Letter | t.Defined) and before.shape
        if not (is_array and name and self.reader.is_index(name.stem)):
            return
        if not (name.below or next(leaves(factor)).start_pos or self.reader.is_declared(name.stem)):
            i = unicode_math(name.stem)
            raise NotationError(
                f"For an entry, type `{before}_{i}`. For a multiple, type `{before} * {i}`."
            )

    def _product_of(self, run: list[Syntax]) -> t.Written:
        return Products(self.reader, run).product()

    def _after_slash(self) -> list[t.Written]:
        """Refuse a/bc. A matrix, a sum or a log is not taken to be under the line."""
        following: list[t.Written] = []
        if self.run and kind(self.run[0]) == "factor":
            place = self.run[0]
            is_operator = self._is_operator(place)
            following.append(self._unit())
            if not is_operator and following[0].is_number:
                raise fault("a/bc has two readings. Type `a/(bc)` or `(a/b) c`.", place)
            if not is_operator and self._ends_as_a_number(following):
                raise fault("a/b x'x has two readings. Type `a/(b x'x)` or `(a/b) x'x`.", place)
        return following

    def _ends_as_a_number(self, following: list[t.Written]) -> bool:
        while self.run and kind(self.run[0]) == "factor":
            following.append(self._unit())
        return following[0].rows == 1 and sizes.product(following).is_number

    def _is_operator(self, factor: Syntax) -> bool:
        atom = factor.children[0]
        return kind(atom) == "REPEAT" or (kind(atom) == "FUNCTION" and atom in ("log", "sum"))

    def _evaluate(self, factors: list[t.Written], is_bracketed: bool) -> None:
        point = self.reader.evaluated(factors[-1], self.run.popleft())
        moved = {letter_of(each) for each in point.letters}  # type: ignore[attr-defined]
        if not is_bracketed and moved & letters(*factors[:-1]):
            raise NotationError("Put brackets round all that is evaluated, as in `[f g]_{b = c}`.")
        factors[-1] = point

    def _unit(self) -> t.Written:
        """The next factor, with all that it covers."""
        if (slope := Derivatives(self.reader, self.run, self._product_of).read()) is not None:
            return slope
        factor = self.run.popleft()
        atom, *scripts = factor.children
        if kind(atom) == "REPEAT":
            if atom == r"\int":
                return self._integral(scripts)
            return self._repeated(factor, self._covered(factor))
        if kind(atom) == "FUNCTION":
            return self._call(factor, str(atom), scripts)
        name = name_of(factor)
        if name and not scripts and self.run and is_bracket(self.run[0], scripted=True):
            brackets, *after = self.run[0].children
            family = None if self.reader.is_declared(name.stem) else FAMILIES.get(name.stem)
            if family and chances.is_density(family, brackets):
                self.run.popleft()
                return self.reader.scripted(chances.density(self.reader, family, brackets), after)
            if name.stem in ("P", "p") and chances.is_event(brackets):
                return self._call(factor, "Pr", [])
        if name and name.stem in USUAL and not self.reader.scope.lookup(name.stem, name.below):
            has_brackets = self.run and is_bracket(self.run[0], scripted=True)
            if has_brackets or (name.stem == "E" and self.run and not scripts):
                return self._call(factor, USUAL[name.stem], list(name.scripts))
        return self.reader.factor(factor, self.run)

    def _repeated(self, sign: Syntax, body: list[Syntax]) -> t.Written:
        return repeated(self.reader, sign, lambda: self._product_of(body))

    def _covered(self, sign: Syntax) -> list[Syntax]:
        """The factors under a sum, up to the next sum over the same index."""
        run, body, symbol = self.run, list[Syntax](), summed_symbol(sign)
        while run:
            following = run[kind(run[0]) in ("TIMES", "SLASH")]
            is_sum = _head(following) == "REPEAT"
            if body and (is_sum or kind(run[0]) == "TIMES") and not _wants_more(body):
                if is_sum and summed_symbol(following) == symbol:
                    break
                is_past = (is_sum or symbol in texts(*body)) and symbol not in texts(*run)
                if sign.children[0] == r"\prod" and is_past:
                    raise fault("Put brackets round all that the product covers.", sign)
            body.append(run.popleft())
        return body

    def _call(self, factor: Syntax, name: str, scripts: list[Syntax]) -> t.Written:
        reader, run = self.reader, self.run
        below = [each.children[1] for each in scripts if script_kind(each) == "LOWERED"]
        scripts = [each for each in scripts if script_kind(each) != "LOWERED"]
        is_moment = name in ("E", "Var", "Cov") and run and is_bracket(run[0], scripted=True)
        if below[1:] or (below and not is_moment and name != "log"):
            raise NotationError(f"{name} takes no subscript here. Condition with a bar: E[y | X].")
        if below and name == "log":
            ratio = t.Divide(self._call(factor, name, []), called(name, [reader.one(below[0])]))
            return reader.scripted(ratio.children[0] if texts(*below) == ["e"] else ratio, scripts)
        if name == "logit" and texts(*scripts) == ["^", "-", "1"]:
            name, scripts = "expit", []
        if "-" in texts(*scripts):
            raise NotationError("An inverse function is not read. For a reciprocal, write 1/f(x).")
        if not run or kind(run[0]) != "factor":
            raise NotationError(f"Give {name} an argument, as in `{name}(x)`.")
        if name == "Pr":
            if not is_bracket(run[0], scripted=True):
                raise NotationError("Put the event in brackets, as in `Pr(y = 1)`.")
            brackets, *after = run.popleft().children
            return reader.scripted(chances.chance(reader, brackets), [*scripts, *after])
        if name in ("sum", "prod", "mean"):
            return self._as_in_r(factor, name)
        if not is_bracket(run[0], scripted=True):
            return reader.scripted(called(name, [self._bare(name)], law=reader.scope.law), scripts)
        brackets, *after = run.popleft().children
        grid, given = reader.items(brackets)
        arguments = [reader.one(item) for row in grid for item in row]
        is_raised = after and script_kind(after[0]) in ("RAISED", "FACTORIAL")
        is_open = name == "E" and not given and _may_reach_further(brackets, arguments[0])
        if is_raised and (name == "log" or is_open):
            readings = f"`({name}(a + b))^2` or `{name}((a + b)^2)`"
            raise NotationError(f"{name}(a + b)^2 has two readings. Type {readings}.")
        goes_on = is_open and run and is_bracket(run[0], scripted=True)
        if goes_on and chances.unfixed(reader.one(run[0].children[0])):
            readings = "`E[(a + b)(c + d)]` or `E[a + b] * (c + d)`"
            raise NotationError(f"E(a + b)(c + d) has two readings. Type {readings}.")
        if name in ("Bias", "MSE") and len(arguments) == 1:
            arguments += self._estimated(grid[0][0])
        known = reader.whole_letters(given)
        if below and is_moment:
            known += chances.subscript_condition(reader, below[0], arguments)
        value = called(name, arguments, tuple(dict.fromkeys(known)), reader.scope.law)
        return reader.scripted(value, [*scripts, *after])

    def _estimated(self, estimate: Syntax) -> list[t.Written]:
        """The letter under the hat, if that is what an estimate is called."""
        name = only_name(estimate)
        if name and name.stem.startswith((r"\hat{", r"\tilde{")):
            name = name._replace(stem=name.stem.partition("{")[2][:-1])
            target = self.reader.named(name)
            if name.below == ("n",):  # the size of the sample, and not a place
                target = self.reader.named(name._replace(below=()))
            return [self.reader.scripted(*target)] if target else []
        return []

    def _bare(self, name: str) -> t.Written:
        """An argument without brackets, as in log x."""
        run, is_braced = self.run, kind(self.run[0].children[0]) == "braces"
        factors = [self._unit()]
        if isinstance(factors[0], t.Number) and run and texts(run[0]) == [r"\pi"]:  # log 2 pi s^2
            while run and name_of(run[0]):
                factors.append(self._unit())
        is_factor = run and kind(run[0]) == "factor" and not self._is_operator(run[0])
        if not is_braced and (is_factor or (run and run[0] == "/")):
            readings = f"`{name}(a b)` or `{name}(a) b`"
            raise NotationError(f"{name} a b has two readings. Type {readings}.")
        return sizes.product(factors)

    def _as_in_r(self, sign: Syntax, name: str) -> t.Written:
        """sum(x_i), which may also be the start of sum(x_i - a)(y_i - b)."""
        run = self.run
        atom, *scripts = run[0].children
        if not is_bracket(run[0], scripted=True):
            raise NotationError(f"Give {name} an argument in brackets, as in `{name}(y_i)`.")
        if name == "mean":
            run.popleft()
            total = repeated(self.reader, sign, lambda: self.reader.one(atom))
            return self.reader.scripted(total / t.written(total.over[0].size), scripts)
        if scripts and script_kind(scripts[0]) == "RAISED":
            message = f"{name}(x)^2 has two readings. Type `({name}(x))^2` or `{name}((x)^2)`."
            raise NotationError(message)
        goes_on = len(run) > 1 and kind(run[1]) == "factor"
        return self._repeated(sign, self._covered(sign) if goes_on else [run.popleft()])

    def _integral(self, scripts: list[Syntax]) -> t.Written:
        if spelled(*scripts) not in ("", "_R", r"_-\infty^\infty", r"_-\infty^+\infty"):
            raise NotationError(
                "Only integrals over the whole line are read. Leave the limits out."
            )
        items = list(self.run)
        ends = [
            k
            for k, item in enumerate(items[:-1])
            if texts(item) == ["d"] and "/" not in items[max(k - 1, 0) : k + 3]
        ]
        if not ends:
            raise NotationError("End an integral with its variable, as in `int f(y) dy`.")
        inner = sum(texts(item)[0] == r"\int" for item in items[: ends[0]])
        end = ends[min(inner, len(ends) - 1)]
        self.run.clear()
        self.run.extend(items[end + 2 :])
        body, variable = (self._product_of(x) for x in (items[:end], [items[end + 1]]))
        if not isinstance(variable, t.Letter) or variable.columns != 1:
            raise NotationError(f"Integrate over a declared number or column, unlike {variable}.")
        return t.Integral(body, variable)


def _require_seen(factor: Syntax, is_alone: bool) -> None:
    """LaTeX prints no braces, so c{a + b} looks like ca + b, and {ab}^2 like ab^2."""
    if _head(factor) != "braces":
        return
    braces, *scripts = factor.children
    if kind(inside := braces.children[1].children[0]) != "sum":
        return
    first, *rest = factors_of(inside) or inside.children
    is_function = _head(first) == "FUNCTION" or spelled(first) in USUAL
    is_call = is_function and len(rest) == 1 and is_bracket(rest[0])
    is_scripted = any(script_kind(x) != "LABEL" for x in scripts)
    if (inside.children[1:] and not is_alone) or (is_scripted and rest and not is_call):
        raise NotationError(
            "LaTeX prints no brackets for these braces, so they have two readings. Put round "
            "brackets inside them, or leave them out."
        )


def _head(item: Syntax) -> str:
    return kind(item.children[0]) if kind(item) == "factor" else ""


def _may_reach_further(brackets: Syntax, operand: t.Written) -> bool:
    """Whether the brackets after an E may only group a sum, as in E(y - m)^2 or E[y - Ey]^2."""
    is_centred = any(isinstance(term, t.Moment) for term in t.terms(operand))
    return isinstance(operand, t.Add) and (brackets.children[0] != "[" or is_centred)


def _wants_more(run: list[Syntax]) -> bool:
    """Whether a run ends in a sum sign, a function or a derivative, which needs an operand."""
    is_derivative = texts(run[-1])[:3] == [r"\frac", r"\partial", r"\partial"]
    return _head(run[-1]) in ("REPEAT", "FUNCTION") or is_derivative or any(map(is_d, run[-2:-1]))


def _refuse_trailing_constant(body: t.Written) -> None:
    """The c of 1/sum_i x_i c may or may not be meant to be under the line."""
    if isinstance(body, t.Multiply) and not free_indices(body.factors[-1]):
        raise NotationError("Put brackets round all that is under the slash.")
