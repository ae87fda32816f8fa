"""A counterexample as the student is shown it, with decimals beside exact values."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import sympy as sp

from lib.symbolic.render.prose import listed
from lib.symbolic.render.report import Formulas, Paragraph, Passage
from lib.symbolic.render.small_print import stated
from lib.symbolic.syntax import tree as t

if TYPE_CHECKING:
    from lib.symbolic.refute import Counterexample

_MOST_OUTCOMES = 8
_LONGEST_EXACT = 40  # characters of an entry, past which only its decimals are shown


def explained(
    example: Counterexample,
    claim: t.Statement,
    given: tuple[t.Statement, ...] = (),
    rhs_name: str = "",
) -> list[Passage]:
    """The values to take, and what goes wrong at them. `rhs_name` stands for the right side."""
    passages: list[Passage] = []
    if example.point or example.outcomes:
        opening = f"For a counterexample{f' with {stated(given)}' * bool(given)}, take"
        values = _values(example.point)
        for chance, outcome in example.outcomes[:_MOST_OUTCOMES]:
            drawn = r", \; ".join(_values(outcome))
            values.append(drawn + rf" \text{{ with chance }} {_exact(chance)}" * (chance != 1))
        passages += [Paragraph(opening), Formulas(values)]
    if (more := len(example.outcomes) - _MOST_OUTCOMES) > 0:
        passages.append(Paragraph(f"and {more} more outcomes."))
    if example.noise:
        draws = listed(f"${_exact(symbol)}$ is {law}" for symbol, law in example.noise.items())
        passages.append(Paragraph(f"Here {draws}{', independently' * (len(example.noise) > 1)}."))
    if example.defined and passages:
        passages += [Paragraph("so that"), Formulas(_values(example.defined))]
    failure, values = _failure(example, claim, rhs_name)
    sentence = f"Then {failure}:" if passages else f"{failure[0].upper()}{failure[1:]}:"
    return [*passages, Paragraph(sentence), Formulas(values)]


def _failure(example: Counterexample, claim: t.Written, rhs_name: str) -> tuple[str, list[str]]:
    lhs, rhs = example.lhs, example.rhs
    digits = next((k for k in (4, 8, 16) if rhs is None or _round(lhs, k) != _round(rhs, k)), 32)
    match claim:
        case t.ForAll(inner):
            return _failure(example, inner, rhs_name)
        case _ if example.compared:
            pass
        case t.Property(subject, adjective):
            return f"${subject.tex}$ is not {adjective}", [_has_value(subject.tex, lhs)]
        case t.Optimum(objective, letter, value):
            there = _has_value(t.At(objective, (letter,), (value,)).tex, lhs, digits)
            return "that value does better", [there, _has_value(objective.tex, rhs, digits)]
        case t.Relation(sign, left, right):
            names = left.tex, rf"\text{{{rhs_name}}}" if rhs_name else right.tex
            shown = [_has_value(x, y, digits) for x, y in zip(names, (lhs, rhs), strict=True)]
            if sign == "=" and not rhs_name and t.rational(right) is not None:
                shown = [rf"{shown[0]} \neq {right.tex}"]
            return "the two sides differ" if sign == "=" else "the comparison fails", shown
    sides = [_shown(x, digits).removeprefix("= ") for x in (lhs, rhs) if x is not None]
    if t.is_limit(claim) and len(sides) == 2:
        names = "that limit", "yours"
        sides = [rf"\text{{{name}: }} {side}" for name, side in zip(names, sides, strict=True)]
    return f"{example.compared or 'the two sides'} differ", sides


def _values(point: Mapping[t.Written, Any]) -> list[str]:
    return [_has_value(key.tex, value) for key, value in point.items()]


def _has_value(tex: str, value: Any, digits: int = 4) -> str:
    shown = _shown(value, digits)
    return shown[2:] if f"{shown} ".startswith(f"= {tex} ") else f"{tex} {shown}"


def _shown(value: Any, digits: int) -> str:
    """A value after its sign, as "= 1/3 ≈ 0.3333"."""
    value = sp.sympify(value)
    cells = list(value) if isinstance(value, sp.MatrixBase) else [value]
    value = cells[0] if len(cells) == 1 else value
    if value.free_symbols or all(x.is_Integer and abs(x) < 10**12 for x in cells):
        return f"= {_exact(value)}"
    decimal = _exact(_round(value, digits))
    if value.has(sp.Float) or any(_is_long(x) for x in cells):
        return rf"\approx {decimal}"
    is_exact = all(x.is_Rational and sp.Rational(str(x.evalf(digits))) == x for x in cells)
    return f"= {_exact(value)}" + rf" \approx {decimal}" * (not is_exact)


def _is_long(number: sp.Expr) -> bool:
    bits = sum(x.p.bit_length() + x.q.bit_length() for x in number.atoms(sp.Rational))
    return bits > 3 * _LONGEST_EXACT or len(str(number)) > _LONGEST_EXACT


def _round(value: Any, digits: int) -> Any:
    if isinstance(value := sp.sympify(value), sp.MatrixBase):
        return value.applyfunc(lambda cell: _round(cell, digits))
    return value if value.is_Integer and abs(value) < 10**12 else value.evalf(digits)


def _exact(value: Any) -> str:
    return sp.latex(value, mat_str="bmatrix", mat_delim="")
