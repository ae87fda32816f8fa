"""A number as a student types it, and how near it must be."""

from __future__ import annotations

import re
from decimal import Decimal

from lib.practice.statement import Problem
from lib.symbolic.errors import NotationError
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.text import Scope, read_formula
from lib.symbolic.syntax.walk import find

_DECIMAL = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?")
_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,})")
_ADVICE = "Type one number, such as 0.25, 1/4, 25% or sqrt(2)/3."


def value(text: str) -> float:
    """The number that some text is, or that its arithmetic gives."""
    text = text.strip().strip("$").lstrip("=≈ ").replace("−", "-").removesuffix(".")
    if (bare := re.sub(r"\s*\\?%$", "", text)) != text:
        return value(bare) / 100
    if _DECIMAL.fullmatch(text) or _THOUSANDS.fullmatch(text):
        return float(text.replace(",", ""))
    if re.search(r"\d[, ]+\d", text):
        raise NotationError(f"Use a point for decimals, and nothing between thousands. {_ADVICE}")
    try:
        formula = read_formula(text, Scope())
        if find(t.Index, formula) or not formula.is_number or _is_huge(formula):
            raise NotationError(_ADVICE)
        return float(formula.expr)
    except (NotationError, TypeError, OverflowError):
        raise NotationError(_ADVICE) from None


def _is_huge(formula: t.Written) -> bool:
    """Whether a power or a factorial could take minutes to work out."""
    parts = [x.exponent for x in find(t.Power, formula)]
    parts += [x.argument for x in find(t.Call, formula) if x.function in ("factorial", "gamma")]
    return len(parts) > 6 or any(_is_huge(x) or abs(float(x.expr)) > 200 for x in parts)


def tolerance(problem: Problem) -> float:
    """How far an answer may be from the number. Unless stated, it must round to it."""
    target = value(problem.answer)
    if problem.within:
        return abs(value(problem.within) * (target if problem.within.endswith("%") else 1))
    if _DECIMAL.fullmatch(problem.answer):
        return 10 ** int(Decimal(problem.answer).as_tuple().exponent) / 2
    return abs(target) / 200


def is_near(problem: Problem, number: float) -> bool:
    """Whether a number is within the tolerance, the very edge included."""
    return abs(number - value(problem.answer)) <= tolerance(problem) * (1 + 1e-9)
