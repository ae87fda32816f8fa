"""Powers, logarithms and the other functions of a scalar.

Each caller vouches that the function is defined. The atom log f stands for log |f|, so that a
logarithm splits over factors whatever their signs.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from math import factorial, prod
from typing import Any

import sympy as sp

from lib.symbolic.errors import Undecided
from lib.symbolic.prove.atoms import FIXED, Place
from lib.symbolic.prove.polynomials import ONE, ZERO, Polynomial, constant, leading, monomial, total
from lib.symbolic.prove.signs import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Signs

DIGAMMA = r"\psi^{{(0)}}"  # no name that is typed keeps these spare braces
_LARGEST_STEP = 50  # of a root's order, or between factorials that are related
_LARGEST_PRIME = 10_000
_MOST_BITS = 1_500  # of a number that SymPy is asked to factor


class Functions(Signs):
    """The laws of powers and logarithms."""

    def pi(self) -> Polynomial:
        return self.atom("pi", (), self.pi)

    def position(self, place: Place) -> Polynomial:
        """An index used as a number."""
        if place.kind == FIXED:
            return self.size(place.label)
        return self.atom("position", (place,), self.position)

    def exp(self, value: Polynomial) -> Polynomial:
        powers = []
        for (_, scalars), coefficient in self.simplify(value).items():
            term, power = monomial(scalars=scalars), Fraction(coefficient)
            inside = self.only_atom(term)
            if max(abs(power.numerator), power.denominator) > _LARGEST_STEP:
                base, power = self.atom("exp", (term * abs(power),), self.exp), power / abs(power)
            elif inside and inside.operation == "log":
                base = self.abs(inside.arguments[0])
            else:
                base = self.atom("exp", (term,), self.exp)
            powers.append(self.power(base, power))
        return self.product(*powers)

    def log(self, value: Polynomial) -> Polynomial:
        number, factors = self.factored(self.simplify(value))
        if not number:
            raise Undecided("a logarithm is taken of zero")
        logs = [self._log(factor) * power for factor, power in (_primes(number) | factors).items()]
        return self.simplify(total(logs))

    def _log(self, factor: Polynomial) -> Polynomial:
        atom = self.only_atom(factor)
        match atom and atom.form:
            case "exp", exponent:
                return exponent
            case "abs", inside:
                return self.log(inside)
            case "root", inside, order:
                return self.log(inside) * Fraction(1, order)
        return self.atom("log", (factor,), self.log)

    def abs(self, value: Polynomial) -> Polynomial:
        sign = self.sign(value := self.simplify(value))
        if sign <= NONNEGATIVE or sign <= NONPOSITIVE:
            return value if sign <= NONNEGATIVE else -value
        number, factors = self.factored(value)
        if list(factors.items()) != [(value, 1)]:
            sizes = [self.whole_power(self.abs(x), power) for x, power in factors.items()]
            return self.product(constant(abs(number)), *sizes)
        size = self.atom("abs", (value,), self.abs, equations=lambda a: [a * a - value * value])
        return self.simplify(size)

    def power(self, base: Polynomial, power: Fraction) -> Polynomial:
        """A power by a number. Unless that is whole, the base is not negative."""
        if power.denominator == 1:
            return self.whole_power(base, power.numerator)
        if not (base := self.simplify(base)):
            return ZERO
        if power.denominator > _LARGEST_STEP:
            return self.symbolic_power(base, constant(power))
        number, factors = self.factored(base)
        signs = {factor: self.sign(factor) for factor in factors}
        unsigned = [x for x in factors if signs[x] not in (POSITIVE, NEGATIVE)]
        # The unsigned factors stay under one root, which alone is known not to be negative.
        if all(signs[x] <= NONNEGATIVE or not factors[x] % 2 for x in unsigned):
            unsigned = []
        flips = sum(factors[x] for x in factors if signs[x] == NEGATIVE) + (number < 0)
        rest = [self.whole_power(x, factors.pop(x)) for x in unsigned]
        roots = [self._root(self.abs(x), k * power) for x, k in (_primes(number) | factors).items()]
        if rest:
            roots.append(self._root(self.product(constant((-1) ** (flips % 2)), *rest), power))
        return self.product(*roots)

    def _root(self, base: Polynomial, power: Fraction) -> Polynomial:
        whole, part = divmod(power, 1)
        atom, order = self.only_atom(base), part.denominator
        if part and atom and atom.operation == "root":
            return self._root(atom.arguments[0], power / atom.arguments[1])
        if not part:
            return self.whole_power(base, whole)

        def equations(root: Polynomial) -> Iterator[Polynomial]:
            """The root's own equation, and those that tie it to other roots of the base."""
            yield prod([root] * order, start=ONE) - base
            for other in range(2, _LARGEST_STEP):
                if other != order and (char := self.known("root", base, other)):
                    (low, coarse), (high, fine) = sorted([(order, root), (other, self.alone(char))])
                    if high % low == 0:
                        yield prod([fine] * (high // low), start=ONE) - coarse

        root = self.atom("root", (base, order), self._root_of, equations=equations)
        return self.product(self.whole_power(base, whole), *[root] * part.numerator)

    def _root_of(self, base: Polynomial, order: int) -> Polynomial:
        return self.power(base, Fraction(1, order))

    def symbolic_power(self, base: Polynomial, exponent: Polynomial) -> Polynomial:
        """A power of a base of any sign, by a whole number or a long decimal."""
        if exponent.number is not None and exponent.number.denominator == 1:
            return self.whole_power(base, int(exponent.number))
        if self.sign(base) == POSITIVE:
            return self.exp(exponent * self.log(base))
        shift = exponent.get(("", ""), 0)
        rest = exponent - constant(shift)
        if shift.denominator == 1 and shift > 0 and self.sign(rest) <= NONNEGATIVE:
            return self.product(self.whole_power(base, int(shift)), self.symbolic_power(base, rest))
        return self.atom("power", (base, exponent), self.symbolic_power)

    def gamma(self, value: Polynomial) -> Polynomial:
        """The gamma function, of a positive number."""
        number = value.number
        if number is not None and number.denominator == 1 and 0 < number < 1000:
            return constant(factorial(int(number) - 1))
        if number == Fraction(1, 2):
            return self.power(self.pi(), number)

        def equations(new: Polynomial) -> Iterator[Polynomial]:
            others = {x: y.arguments[0] for x, y in self.atoms.items() if y.operation == "gamma"}
            for low, high, between in _whole_steps(new, value, others):
                yield high - prod(between, start=low)

        return self.simplify(self.atom("gamma", (value,), self.gamma, equations=equations))

    def normal_cdf(self, value: Polynomial) -> Polynomial:
        if not value:
            return constant(Fraction(1, 2))
        if leading(value) < 0:
            return ONE - self.normal_cdf(-value)
        return self.simplify(self.atom("normal_cdf", (value,), self.normal_cdf))

    def normal_pdf(self, value: Polynomial) -> Polynomial:
        half = Fraction(1, 2)
        return self.product(self.exp(value * value * -half), self.power(self.pi() * 2, -half))

    def function(
        self, name: str, arguments: tuple[Any, ...], is_density: bool, slopes: tuple[Any, ...]
    ) -> Polynomial:
        """An unspecified function or a derivative of one. Each argument comes with its shape."""
        ordered = tuple(sorted(slopes, key=lambda x: (x[0], [place.order for place in x[1]])))
        key = name, arguments, is_density, ordered

        def equations(new: Polynomial) -> Iterator[Polynomial]:
            """ψ(x + 1) = ψ(x) + 1/x, and its derivatives."""
            alike = {
                x: y.form for x, y in self.atoms.items() if y.form[:2] == ("function", DIGAMMA)
            }
            others = {x: form[2][0][0] for x, form in alike.items() if form[4] == ordered}
            scale = (-1) ** (k := len(slopes)) * factorial(k)
            for low, high, between in _whole_steps(new, arguments[0][0], others):
                yield high - low - total(self.whole_power(x, -k - 1) for x in between) * scale

        known = equations if name == DIGAMMA else lambda _: ()
        return self.simplify(self.atom("function", key, self.function, equations=known))


def _whole_steps(
    new: Polynomial, argument: Polynomial, others: dict[str, Polynomial]
) -> Iterator[tuple[Polynomial, Polynomial, list[Polynomial]]]:
    """Pair a function's new value with each whose argument is a whole number of steps away.

    Each pair comes in the order of its arguments, with the arguments from the lower one on.
    """
    for char, other in others.items():
        gap = (argument - other).number
        if gap and gap.denominator == 1 and abs(gap) < _LARGEST_STEP:
            old = monomial("", char)
            low, high, start = (old, new, other) if gap > 0 else (new, old, argument)
            yield low, high, [start + constant(k) for k in range(abs(int(gap)))]


def _primes(number: Fraction) -> dict[Polynomial, int]:
    if max(abs(number.numerator), number.denominator).bit_length() > _MOST_BITS:
        return {constant(abs(number)): 1}
    found = sp.factorrat(sp.Rational(abs(number)), limit=_LARGEST_PRIME)
    return {constant(int(prime)): int(power) for prime, power in found.items() if prime != 1}
