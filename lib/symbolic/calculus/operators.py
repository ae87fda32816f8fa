"""Reading the operators: derivatives, integrals, substitutions and expectations."""

from collections.abc import Callable

import sympy as sp

from lib.symbolic.calculus import functions, nodes, sums
from lib.symbolic.calculus.derivatives import differentiate
from lib.symbolic.calculus.expectations import expectation
from lib.symbolic.calculus.families import FAMILIES, family_of, moment
from lib.symbolic.calculus.limits import Places
from lib.symbolic.calculus.polynomials import (
    LETTERS,
    ONE,
    ZERO,
    Atom,
    Kind,
    Place,
    Poly,
    depends,
    fresh,
    single,
)
from lib.symbolic.calculus.reading import AlgebraReader
from lib.symbolic.latex import sympy_tex
from lib.symbolic.protocol import Undecided

_EXCHANGE = "the exchange of derivative and integral"
_TOTAL_MASS = "that a density integrates to one"


class Reader(AlgebraReader):
    """Turns any formula into normal form, by applying each operator to that of its operand."""

    _open_integrals = 0  # how many of the integrals read so far could not be worked out

    def read(self, expr: sp.Basic, at: Places) -> Poly:
        """A scalar."""
        match expr:
            case nodes.Area():
                return self._integral(*expr.args, at=at)
            case nodes.Partial():
                return self._derivative(*expr.args, at=at)
            case nodes.At():
                return self._substitution(*expr.args, at=at)
            case nodes.Mean():
                return self._mean(*expr.args, at=at)
        return super().read(expr, at)

    def _integral(self, body: sp.Basic, variable: sp.Symbol, *, at: Places) -> Poly:
        if self._kind(variable) != Kind.REAL:
            raise Undecided("a variable of integration must be free to take any real value")
        slot = fresh(sums.REAL_LINE)
        integrand = self.read(body, {**at, variable: slot})
        if len(integrand) > 1:
            self.rules.append("the linearity of the integral, each term being integrable")
        result = sums.replace(sums.total(slot, integrand), self._integral_of_density)
        self._open_integrals += any(atom.kind == Kind.INTEGRAL for atom in result.atoms)
        return result

    def _integral_of_density(self, atom: Atom) -> Poly | None:
        """One for a density; zero for its derivative in a parameter, if the exchange is given."""
        if atom.kind != Kind.INTEGRAL or len(atom.inner[0].atoms) != 1:
            return None
        (slot,), (call,) = atom.label, atom.inner[0].atoms
        if call.kind != Kind.CALL or atom.inner[0] != single(call):
            return None
        (function, orders), (outcome, *parameters) = call.label, call.inner
        if not (isinstance(function, type) and issubclass(function, nodes.Density)) or orders[0]:
            return None
        if outcome != sums.position(slot) or any(depends(each, slot) for each in parameters):
            return None
        if not any(orders):
            self.rules.append(_TOTAL_MASS)
            return ONE
        if nodes.Exchange() not in self.given:
            return None
        self.rules += [_TOTAL_MASS, _EXCHANGE]
        return ZERO

    def _derivative(self, body: sp.Basic, variable: sp.Basic, *, at: Places) -> Poly:
        before = self._open_integrals
        result = self.read(body, at)
        if self._open_integrals > before:
            if nodes.Exchange() not in self.given:
                raise Undecided(f"it needs {_EXCHANGE}; put `regularity()` among the hypotheses")
            self.rules.append(_EXCHANGE)
        return differentiate(result, self._variable(variable, at))

    def _variable(self, expr: sp.Basic, at: Places) -> Atom:
        """The atom for a letter that is about to be varied."""
        label, _ = nodes.letter_and_indices(expr)
        is_letter = isinstance(label, sp.Symbol | sp.MatrixSymbol) and not expr.is_Matrix
        is_tied = label in at or label in self.scope.sizes or self.scope.is_symmetric(label)
        if is_tied or not is_letter:
            raise Undecided(f"${sympy_tex(expr)}$ is not a letter that can be varied freely")
        (atom,) = self.read(expr, at).atoms
        return atom

    def _every_entry(self, letter: sp.Basic, at: Places) -> tuple[Atom, Callable[..., Poly]]:
        """The atom for a letter such as y[i], and a function that reads a formula at any entry."""
        indices = nodes.letter_and_indices(letter)[1]
        own = [index for index in indices if isinstance(index, nodes.Index)]
        atom = self._variable(letter, {**at, **{index: fresh(index.size) for index in own}})

        def read_at(expr: sp.Basic, places: tuple[Place, ...]) -> Poly:
            named = zip(indices, places, strict=True)
            return self.read(expr, {**at, **{i: place for i, place in named if i in own}})

        return atom, read_at

    def _substitution(
        self, body: sp.Basic, letter: sp.Basic, value: sp.Basic, *, at: Places
    ) -> Poly:
        variable, read_at = self._every_entry(letter, at)
        first = len(self.assumed)
        result = self.read(body, at)
        for k, each in enumerate(self.assumed[first:], first):
            is_sign = isinstance(each, sp.Gt)
            there = nodes.At(each.lhs if is_sign else each, letter, value)
            self.assumed[k] = sp.Gt(there, 0, evaluate=False) if is_sign else there
        if variable.kind != Kind.REAL:
            self.rules.append(f"that the value of ${sympy_tex(letter)}$ is {variable.kind}")

        def value_of(atom: Atom) -> Poly | None:
            same_letter = atom.kind in LETTERS and atom.label == variable.label
            if not same_letter or len(atom.places) != len(variable.places):
                return None
            new = read_at(value, atom.places)
            if variable.kind != Kind.REAL and functions.is_positive(new.scaled(-1)):
                raise Undecided(f"the value of ${sympy_tex(letter)}$ must be {variable.kind}")
            return new

        return sums.replace(result, value_of)

    def _mean(self, body: sp.Basic, letter: sp.Basic, law: nodes.Law, *, at: Places) -> Poly:
        variable, read_at = self._every_entry(letter, at)
        family, parameters = family_of(law), law.args[1:]
        least = family.least(*parameters)
        fits = {
            Kind.REAL: True,
            Kind.NONNEGATIVE: least.is_nonnegative,
            Kind.POSITIVE: least.is_positive or (least.is_nonnegative and family.is_continuous),
        }
        first = len(self._divisors)
        value = self.read(body, at)
        fixed = [read_at(each, variable.places) for each in parameters] + self._divisors[first:]
        if not fits.get(variable.kind):
            raise Undecided(f"${sympy_tex(letter)}$ is declared {variable.kind}, unlike its law")
        if any(depends(each, variable.label) for each in fixed):
            raise Undecided("the random letter may not occur in a divisor or in its own law")
        if family is FAMILIES["mean"]:
            self.rules.append(f"the stated mean of ${sympy_tex(letter)}$")
        else:
            self.rules.append(f"the moments of the {law.args[0]} distribution")
            if variable.places:
                self.rules.append(f"the independence of the ${sympy_tex(letter)}$")
        return expectation(value, variable.label, lambda m, cell: read_at(moment(law, m), cell))
