"""Stating how a letter is distributed, and taking expectations under that statement."""

from __future__ import annotations

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy.core.symbol import Str

from lib.symbolic.calculus import nodes
from lib.symbolic.calculus.families import FAMILIES
from lib.symbolic.calculus.letters import each_entry, number, require_every_entry
from lib.symbolic.latex import bracketed
from lib.symbolic.written import (
    NotationError,
    Precedence,
    Written,
    compose,
    distinct_letters,
    written,
)


@dataclass(frozen=True, repr=False)
class Distribution(Written):
    """The statement that a letter has some distribution. Every other letter is held fixed."""

    outcome: sp.Basic = field(kw_only=True)

    def E(self, formula: Any) -> Written:
        """The expectation of a scalar or matrix that is a polynomial in the random letter."""
        body = written(formula)
        expr = each_entry(body.expr, lambda entry: nodes.Mean(entry, self.outcome, self.expr))
        return compose(
            expr, r"\mathbb{E}" + bracketed(body.tex, "[]"), Precedence.POWER, body, self
        )

    def Var(self, formula: Any) -> Written:
        """The variance of a scalar, or the variance matrix of a vector."""
        body = written(formula)
        if body.shape[1:] not in ((), (1,)):
            raise NotationError(f"A variance is of a scalar or a column vector, unlike {body}.")
        centred = body - self.E(body)
        tex = r"\mathbb{V}" + bracketed(body.tex, "[]")
        return compose(self.E(centred * centred.T).expr, tex, Precedence.POWER, body, self)


def distributed(outcome: Any, family: str, *parameters: Any) -> Distribution:
    """State the distribution of a letter, or of independent entries such as ``y[i]``.

    Parameters
    ----------
    outcome : formula
        The random letter.
    family : str
        ``"Bernoulli"`` (p), ``"binomial"`` (trials, p), ``"Poisson"`` (mean), ``"normal"`` (mean,
        variance), ``"exponential"`` (rate), ``"uniform"`` (low, high) or ``"finite"`` (a dict of
        each value's chance). ``"mean"`` states the mean alone, and assumes no independence.
    *parameters : formula
        They may carry the indices of the outcome.

    Examples
    --------
    >>> from lib.symbolic import check, scalar
    >>> y, mean = scalar("y"), scalar("lambda", positive=True)
    >>> model = distributed(y, "Poisson", mean)
    >>> check(model.Var(y / mean - 1), 1 / mean).status
    'proved'
    """
    y = written(outcome)
    require_every_entry(y.expr, y)
    if family not in FAMILIES:
        raise NotationError(f"The family must be one of {', '.join(FAMILIES)}, not {family!r}.")
    if family == "finite":
        if len(parameters) != 1 or not isinstance(parameters[0], Mapping):
            raise NotationError("Give each value's chance in a dict, such as {0: 1/2, 4: 1/2}.")
        parameters = tuple(each for pair in parameters[0].items() for each in pair)
    else:
        names = list(inspect.signature(FAMILIES[family].allows).parameters)
        if len(names) != len(parameters):
            raise NotationError(f"The {family} family takes the parameters ({', '.join(names)}).")
    values = [number(each) for each in parameters]
    law = nodes.Law(Str(family), *(value.expr for value in values))
    if all(x.is_Rational for x in law.args[1:]) and not all(FAMILIES[family].allows(*law.args[1:])):
        raise NotationError(f"No {family} distribution has the parameters {law.args[1:]}.")
    tex = _statement(y.tex, family, [value.tex for value in values])
    return Distribution(law, tex, Precedence.SUM, distinct_letters([y, *values]), outcome=y.expr)


def _statement(y: str, family: str, values: list[str]) -> str:
    if family == "mean":
        return rf"\mathbb{{E}}[{y}] = {values[0]}"
    if family == "finite":
        pairs = zip(values[::2], values[1::2], strict=True)
        return r", \; ".join(rf"\Pr({y} = {value}) = {chance}" for value, chance in pairs)
    return rf"{y} \sim \mathrm{{{family.capitalize()}}}" + bracketed(", ".join(values))
