r"""A SymPy log-density, differentiated exactly and compiled to NumPy.

Parameters usually enter a density through a few *indices*, sums such as
:math:`u = a + b x` that are linear in the parameters. SymPy differentiates with respect to
the indices only, and the chain rule does the rest: it is the step that turns the derivative
:math:`y_i - \pi_i` of a logit into the score :math:`\sum_i x_i (y_i - \pi_i)`. A parameter
that stands alone is an index by itself.
"""

from collections.abc import Callable
from functools import lru_cache
from itertools import combinations_with_replacement
from typing import Any

import numpy as np
import sympy as sp
from sympy.simplify.cse_main import tree_cse
from sympy.utilities.iterables import connected_components

from lib.errors import InputError
from lib.estimators.numerics.logarithms import NUMERIC, LogGamma, Parameter, stabilize


class Density:
    r"""A log-density :math:`f(u_1, \dots, u_m; \text{data})` with its derivatives.

    Attributes
    ----------
    members
        For each index, the positions of the parameters in it.
    multipliers
        Given the data columns: for each index, what multiplies each of its parameters.
    sources
        For each parameter, the positions of the data columns in what multiplies it.
    pairs
        The pairs of indices :math:`k \le l`.
    derivatives
        Given the indices and the data columns: :math:`f`, then each
        :math:`\partial f / \partial u_k`, then the second derivative for each pair.
    even
        For each parameter, whether its sign makes no difference, as with :math:`\sigma^2`.
    limits
        A row :math:`(c, g)` for each :math:`c + g^\top \theta` that a logarithm needs to be
        positive, such as :math:`\sigma` or :math:`1 - p`.
    """

    def __init__(self, log_density: sp.Expr, parameters: tuple, columns: tuple) -> None:
        # Real symbols, with names that Python accepts whatever the student's were.
        theta = [
            Parameter(f"theta{j}", real=True, positive=symbol.is_positive)
            for j, symbol in enumerate(parameters)
        ]
        data = [sp.Symbol(f"data{j}", real=True) for j in range(len(columns))]
        renamed = dict(zip(parameters + columns, theta + data, strict=True))
        f = stabilize(log_density.xreplace(renamed))
        self.limits = _limits(f, theta)

        indices: dict[sp.Expr, sp.Symbol] = {}
        in_theta, f = f, _in_indices(f, theta, indices)
        # The sign of a parameter matters if its only place is beside others in one index.
        self.even = [
            (t in indices or sum(index.has(t) for index in indices) != 1)
            and in_theta.xreplace({t: -t}) == in_theta
            for t in theta
        ]
        u = list(indices.values())
        self.pairs = list(combinations_with_replacement(range(len(u)), 2))
        first = [_derivative(f, index) for index in u]
        second = [_derivative(first[k], u[l]) for k, l in self.pairs]
        if f.has(sp.Abs):  # of a parameter alone, away from zero
            second = [term.replace(sp.DiracDelta, lambda *_: 0) for term in second]
        self.derivatives = _to_numpy(u + data, [f, *first, *second], cse=_shared_parts)

        terms = [_linear_terms(index, theta)[0] for index in indices]
        beside = [sp.Tuple(*(term[t] for term in terms if t in term)) for t in theta]
        self.members = [[theta.index(t) for t in term] for term in terms]
        self.multipliers = _to_numpy(data, [list(term.values()) for term in terms], cse=False)
        self.sources = [[j for j, x in enumerate(data) if factors.has(x)] for factors in beside]

    @property
    def groups(self) -> list[list[int]]:
        """The groups of two or more parameters that are joined by sharing an index."""
        links = [(index[0], j) for index in self.members for j in index]
        groups = connected_components((range(len(self.even)), links))
        return [sorted(group) for group in groups if len(group) > 1]


differentiate = lru_cache(maxsize=64)(Density)  # the algebra can take longer than the fit


def _limits(f: sp.Expr, theta: list[sp.Symbol]) -> list[list[float]]:
    """The constant and the slopes of each linear function of θ alone whose logarithm is taken."""
    rows = set()
    for call in f.atoms(sp.log, LogGamma):
        inside = call.args[0]
        linear, others = _linear_terms(1 / inside if 1 / inside in theta else inside, theta)
        row = [sp.Add(*others), *(linear.get(t, sp.S.Zero) for t in theta)]
        if linear and all(entry.is_number for entry in row):
            rows.add(tuple(map(float, row)))
    return sorted(map(list, rows))


def _linear_terms(
    expression: sp.Expr, theta: list[sp.Symbol]
) -> tuple[dict[sp.Symbol, sp.Expr], list[sp.Expr]]:
    """Split a sum into {parameter: the data that multiply it} and the other terms."""
    linear: dict[sp.Symbol, sp.Expr] = {}
    others = []
    for term in sp.Add.make_args(expression):
        multiplier, rest = term.as_independent(*theta, as_Add=False)
        if rest in theta:
            linear[rest] = linear.get(rest, 0) + multiplier
        else:
            others.append(term)
    return linear, others


def _in_indices(f: Any, theta: list[sp.Symbol], indices: dict[sp.Expr, sp.Symbol]) -> Any:
    """Rewrite f with a letter for each index, and record the letters in `indices`."""

    def letter(index: sp.Expr) -> sp.Symbol:
        return indices.setdefault(index, sp.Symbol(f"u{len(indices)}", real=True))

    if f in theta:
        return letter(f)
    if not f.has(*theta):
        return f
    if f.is_Add:
        linear, others = _linear_terms(f, theta)
        if len(linear) > 1:
            # a + b*x and -2*a - 2*b*x are multiples of one index.
            multiple = linear[min(linear, key=theta.index)].as_coeff_Mul(rational=True)[0]
            index = sp.Add(*[t * (multiplier / multiple) for t, multiplier in linear.items()])
            rest = [_in_indices(term, theta, indices) for term in others]
            return sp.Add(multiple * letter(index), *rest)
    return f.func(*[_in_indices(argument, theta, indices) for argument in f.args])


def _derivative(f: Any, u: sp.Symbol) -> sp.Expr:
    """``f.diff(u)``, which on sums, products and powers spends its time on the signs of parts."""
    if not f.has(u):
        return sp.S.Zero
    varying = [(k, part) for k, part in enumerate(f.args) if part.has(u)]
    if f.is_Add:
        return sp.Add(*[_derivative(term, u) for _, term in varying])
    if f.is_Mul:
        return sp.Add(
            *[sp.Mul(*f.args[:k], _derivative(g, u), *f.args[k + 1 :]) for k, g in varying]
        )
    if f.is_Pow and f.exp.is_number:
        return sp.Mul(f.exp, f.base ** (f.exp - 1), _derivative(f.base, u))
    if isinstance(f, sp.exp | sp.log) or type(f).__name__ in NUMERIC:
        return sp.Add(*[f.fdiff(k + 1) * _derivative(g, u) for k, g in varying])
    if isinstance(f, sp.Piecewise):
        return sp.Piecewise(*[(_derivative(piece, u), condition) for piece, condition in f.args])
    return f.diff(u)


def _shared_parts(results: list[sp.Expr]) -> Any:
    """Name each part that occurs twice, so that it is computed once."""
    return tree_cse(results, sp.numbered_symbols("part"), order="none")


def _to_numpy(arguments: list[sp.Symbol], results: list[Any], cse: Any) -> Callable[..., Any]:
    try:
        function = sp.lambdify(arguments, results, [NUMERIC, "scipy"], cse=cse, docstring_limit=0)
        with np.errstate(all="ignore"):  # a function that SciPy lacks shows only when called
            function(*np.ones((len(arguments), 2)))
    except (NameError, NotImplementedError, TypeError, ValueError) as error:
        raise InputError(
            "The log-density has a function that cannot be differentiated twice and evaluated "
            f"with SciPy. Rewrite it with standard functions. ({str(error).splitlines()[0]})"
        ) from error
    return function
