"""Derivatives in normal form: the product rule, the chain rule, and a delta for each index."""

from fractions import Fraction

import sympy as sp

from lib.symbolic.calculus import functions, sums
from lib.symbolic.calculus.polynomials import (
    LETTERS,
    ONE,
    ZERO,
    Atom,
    Kind,
    Poly,
    add,
    mentions,
    multiply,
    single,
    term,
)
from lib.symbolic.protocol import Undecided


def differentiate(poly: Poly, variable: Atom) -> Poly:
    """The derivative with respect to a letter or to one entry of a letter."""
    slopes = {
        atom: _slope(atom, variable) for atom in poly.atoms if variable.label in mentions(atom)
    }
    return add(
        term({**dict(monomial), atom: exponent - 1}, value * exponent) * slopes[atom]
        for monomial, value in poly
        for atom, exponent in monomial
        if atom in slopes
    )


def _slope(atom: Atom, variable: Atom) -> Poly:
    if atom.kind in LETTERS:
        if len(atom.places) != len(variable.places):
            return ZERO
        return multiply(map(sums.same, atom.places, variable.places))
    if atom.kind == Kind.INVERSE:
        raise Undecided("the entries of an inverse cannot be differentiated")
    if atom.kind in (Kind.SUM, Kind.INTEGRAL):
        (slot,), body = sums.unbind(atom)
        return sums.total(slot, differentiate(body, variable))
    slopes = (differentiate(inner, variable) for inner in atom.inner)
    return add(_outer_slope(atom, axis) * slope for axis, slope in enumerate(slopes) if slope)


def _outer_slope(atom: Atom, axis: int) -> Poly:
    """The derivative of a function in one of its arguments."""
    x = atom.inner[axis]
    if atom.kind == Kind.GROUP:
        return ONE
    if atom.kind == Kind.EXP:
        return single(atom)
    if atom.kind == Kind.LOG:
        return functions.power(x, -1)
    function, orders = atom.label
    if function == functions.NORMAL_CDF:
        half = Fraction(-1, 2)
        return functions.exp((x * x).scaled(half)) * functions.power(functions.PI.scaled(2), half)
    if function == sp.gamma:
        return single(atom) * functions.call(sp.polygamma, (0,), x)
    raised = tuple(order + (each == axis) for each, order in enumerate(orders))
    return functions.call(function, raised, *atom.inner)
