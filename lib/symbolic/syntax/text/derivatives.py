"""The ways of writing a derivative: df/db, d/db f, a fraction of either, and a gradient."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text.grammar import Syntax, factors_of, is_bracket, kind, texts
from lib.symbolic.syntax.text.scope import name_in, script_kind
from lib.symbolic.syntax.walk import letter_of, letters, walk

if TYPE_CHECKING:
    from lib.symbolic.syntax.text.formulas import Reader

_GRADIENT = r"Say which letter the gradient is in, as in `\nabla_b f`."


@dataclass
class Derivatives:
    """Takes a derivative off the front of a run of factors."""

    reader: Reader
    run: deque[Syntax]
    product: Callable[[list[Syntax]], t.Written]

    def read(self) -> t.Written | None:
        """The derivative that starts here, however it is written, if one does."""
        run, first = self.run, self.run[0]
        atom, *scripts = first.children
        inside = factors_of(atom) if is_bracket(first) else []
        is_operator = inside[3:] and inside[1] == "/" and len(inside) % 2 == 0
        if is_operator and len(run) > 1 and all(map(is_d, inside[::2])):  # (d/db) f
            run.popleft()
            run.extendleft(reversed(inside))
            return self.read()
        if atom == r"\nabla":
            return self._gradient(run.popleft())
        if kind(atom) == "command" and atom.children[0] == r"\frac":
            top, bottom = map(factors_of, atom.children[1:])
            if not (top and bottom[1:] and is_d(top[0]) and is_d(bottom[0])):
                return None
            run.popleft()
            variables = self._variables(rest := deque(bottom), _order(top[0]))
            if rest:
                raise NotationError(r"Write a second derivative as in `\frac{d^2 f}{da db}`.")
        elif is_d(first) and (slash := self._slash()):
            top = [run.popleft() for _ in range(slash + 1)][:-1]
            if is_bracket(run[0]):
                run.extendleft(reversed(factors_of(run.popleft().children[0])))
            variables, scripts = self._variables(run, _order(top[0])), []
        else:
            return None
        if top[1:] and top[0].children[0] == "d" and self.reader.is_declared("d"):
            raise NotationError(r"d is a letter here, so write a derivative with \partial.")
        body = self.product(top[1:]) if top[1:] else self._differentiated(variables)
        return self.reader.scripted(derivative(body, variables), scripts)

    def _slash(self) -> int:
        """Where the slash of df/db is, or 0."""
        items = list(self.run)
        k = next((k for k, item in enumerate(items) if kind(item) != "factor"), 0)
        if not k or items[k] != "/" or kind(items[k + 1]) != "factor":
            return 0
        below = factors_of(items[k + 1].children[0]) if is_bracket(items[k + 1]) else items[k + 1 :]
        return k if below[1:] and is_d(below[0]) else 0

    def _differentiated(self, variables: tuple[t.Written, ...]) -> t.Written:
        body = []
        while self.run and kind(self.run[0]) != "EVALUATE":
            body.append(self.run.popleft())
        if not body:
            raise NotationError("Put brackets round what is differentiated, as in `d/db (-b'b)`.")
        whole, moving = self.product(body), letters(*variables)
        # In a product rule, d/da [f] g and d/da f d/da g are meant to stop after f.
        _, *later = [x for x in t.factors(whole) if letters(x) & moving] or [whole]
        if later and body[1:]:
            is_closed = _is_set_apart(*body[:2]) and letters(self.product(body[:1])) & moving
            if is_closed or any(isinstance(x, t.Derivative) for x in later):
                raise NotationError(
                    "d/da [f] g has two readings. Type `d/da (f g)` or `(df/da) g`."
                )
        return whole

    def _variables(self, run: deque[Syntax], order: int) -> tuple[t.Written, ...]:
        found: list[t.Written] = []
        while len(found) < order and len(run) > 1 and is_d(run[0]) and kind(run[1]) == "factor":
            run.popleft()
            variable = self.reader.factor(run.popleft(), deque())
            is_last = not (run and is_d(run[0]))
            times = order - len(found) if is_last else 1
            if isinstance(variable, t.Power) and t.rational(variable.exponent) == times > 1:
                found += [variable.base] * times
            else:
                found.append(variable)
                if (order, times) == (2, 2) and run and kind(run[0]) == "factor":  # d^2 f/db b'
                    second = self.reader.factor(run.popleft(), deque())
                    found += [second] * (second is variable.T and not variable.is_number)
            base = found[-1]
            base = base.children[0] if isinstance(base, t.Power | t.Transpose) else base
            if letter_of(base) is None:
                raise NotationError(
                    f"Differentiate with respect to a declared letter, unlike {variable!r:.60}."
                )
        if len(found) != order:
            raise NotationError(f"A derivative of order {order} needs as many variables below.")
        return tuple(found)

    def _gradient(self, sign: Syntax) -> t.Written:
        scripts = {script_kind(each): each for each in sign.children[1:]}
        named = (self.reader.one(scripts["LOWERED"].children[1]),) if "LOWERED" in scripts else ()
        body = self._differentiated(named)
        if isinstance(body, t.Function) and not named and _order(sign) == 1:
            return self._gradient_at(body)
        options: tuple[t.Written, ...] = named or getattr(body, "parameters", ())
        if len(options) != 1 or letter_of(options[0]) is None or _order(sign) > 2:
            raise NotationError(_GRADIENT)
        (variable,) = options
        second = variable if variable.is_number else variable.T
        return derivative(body, (variable, second)[: _order(sign)])

    def _gradient_at(self, call: t.Function) -> t.Written:
        """The gradient of an unspecified function of one argument, at that of a call."""
        name = name_in(call.name)
        meaning = name and self.reader.scope.lookup(name.stem, name.below, name.above)
        if not meaning or len(own := getattr(meaning.node, "arguments", ())) != 1:
            raise NotationError(_GRADIENT)
        slope = t.Derivative(meaning.node, own)
        return slope if call.arguments == own else t.At(slope, own, call.arguments)


def derivative(body: t.Written, variables: tuple[t.Written, ...]) -> t.Written:
    """A derivative. In df(c)/db, where f is a function of b, it is taken at b = c."""
    moving = letters(*variables)
    point: dict[t.Written, t.Written] = {}

    def restored(part: t.Written) -> t.Written:
        if isinstance(part, t.Defined):
            return part
        if not isinstance(part, t.Applied):
            return part.map(restored)
        arguments = list(part.arguments)
        for k, parameter in enumerate(part.parameters):
            if parameter in moving and not moving & letters(arguments[k]):
                if point.setdefault(parameter, arguments[k]) is not arguments[k]:
                    raise NotationError("Give the point as in `[d/db f(b)]_{b = c}`.")
                arguments[k] = parameter
        return t.Applied(part.function, tuple(arguments))

    if moving.intersection(walk(body, into=_beside_parameters)):
        return t.Derivative(body, variables)
    slope = t.Derivative(restored(body), variables)
    return t.At(slope, tuple(point), tuple(point.values())) if point else slope


def _beside_parameters(formula: t.Written) -> Sequence[t.Written]:
    """The parts that a formula depends on, less the parameters of a function that it calls."""
    if isinstance(formula, t.Defined):
        return list(letters(formula))
    return formula.arguments if isinstance(formula, t.Applied) else formula.children


def _is_set_apart(first: Syntax, second: Syntax) -> bool:
    """Whether brackets may mark what is differentiated, unlike those of (1 - a) a or (Xb)'Y."""
    is_plain_sum = is_bracket(first, "(") and not factors_of(first.children[0])
    return is_bracket(first) and (not is_plain_sum or kind(second) == "TIMES")


def is_d(item: Syntax) -> bool:
    if kind(item) != "factor" or item.children[0] not in ("d", r"\partial"):
        return False
    return all(script_kind(script) == "RAISED" for script in item.children[1:])


def _order(sign: Syntax) -> int:
    raised = [x for x in sign.children[1:] if script_kind(x) == "RAISED"]
    order = "".join(texts(*raised)[1:]).strip("()") or "1"
    if order not in list("123456789"):
        raise NotationError("The order of a derivative is a number from 1 to 9.")
    return int(order)
