"""The probability space of one trial: a few coins, and which entries depend on which of them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction as F

from lib.symbolic.refute import polynomials as poly
from lib.symbolic.refute import ranges, reals
from lib.symbolic.refute.choices import Choices
from lib.symbolic.refute.evaluator import Cell, Sizes, Table
from lib.symbolic.refute.polynomials import Scalar, Variable
from lib.symbolic.refute.problem import Problem, is_averaged
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.tree import Letter
from lib.symbolic.syntax.walk import find, letter_of, letters, places_of

_CHANCES = (F(1, 2), F(1, 5), F(4, 5))  # their standard deviations are fractions
_MOST_BORROWED = 2


@dataclass
class Layout:
    """How one letter depends on the coins.

    Independent draws are *units*, told apart by the `axes` of a cell. A letter that is not a
    sample is one unit. Each unit has coins of its `own`, and as many `borrowed` from other letters.
    """

    axes: tuple[int, ...] = ()
    is_identical: bool = False
    is_tangled: bool = False  # whether the first noises are products of the most coins
    own: dict[Cell, list[Variable]] = field(default_factory=dict)
    borrowed: dict[Cell, list[Variable]] = field(default_factory=dict)

    def unit(self, cell: Cell) -> Cell:
        return tuple(cell[axis] for axis in self.axes)

    def model(self, cell: Cell) -> Cell:
        """The cell whose law this one repeats."""
        if not self.is_identical:
            return cell
        return tuple(1 if axis in self.axes else k for axis, k in enumerate(cell))

    def table(self, cells: list[Cell], case: Callable[[int], Table]) -> Table:
        """The letter that takes the values of one table for each way that its coins fall."""
        coins = {unit: self.borrowed[unit] + own for unit, own in self.own.items()}
        tables = [case(k) for k in range(2 ** max(map(len, coins.values())))]
        return {
            cell: poly.tabulated(coins[self.unit(cell)], [x[self.model(cell)] for x in tables])
            for cell in cells
        }

    def template(self, cells: list[Cell], unknown: Callable[[Cell, int, int], Scalar]) -> Table:
        """The letter as a mean plus a triangular mix of uncorrelated noises of variance 1.

        Equations for means and variances are then solved an entry at a time. The noises are
        products of the same few coins, so they are not independent.
        """
        table: Table = {}
        for unit, own in self.own.items():
            noises: list[Scalar] = [1]
            for coin in own:
                chance = coin.parameters[0]
                scale = reals.power(chance * (1 - chance), F(-1, 2))
                z = 2 * coin.scalar - 1 if chance == F(1, 2) else (coin.scalar - chance) * scale
                noises += [z * earlier for earlier in noises]
            noises[1:] = noises[:0:-1] if self.is_tangled else noises[1:]
            mine = [cell for cell in cells if self.unit(cell) == unit]
            spare = len(noises) - 2 ** len(mine).bit_length()
            for slot, cell in enumerate(mine):
                used = list(enumerate(noises[: slot + 2 + max(spare, 0)]))
                cases = [
                    poly.total(unknown(self.model(cell), case, k) * z for k, z in used)
                    for case in range(2 ** len(self.borrowed[unit]))
                ]
                table[cell] = poly.tabulated(self.borrowed[unit], cases)
        return table


def laid_out(problem: Problem, sizes: Sizes, choices: Choices) -> dict[Letter, Layout]:
    """Coins for each random letter, shared as far as the hypotheses of independence allow."""
    draws = [x for x in problem.hypotheses if isinstance(x, t.Draws)]
    apart = [letters(x) for x in problem.hypotheses if isinstance(x, t.Independent)]
    named = {letter_of(x.outcome) for x in problem.hypotheses if isinstance(x, t.Distributed)}
    samples = {letter: _sample(letter, draws) for letter in problem.letters}
    chances = (*_CHANCES, *(x for x in problem.landmarks if 0 < x < 1 and x not in _CHANCES))
    layouts: dict[Letter, Layout] = {}
    holders: dict[Letter, list[Letter]] = {}  # the letters that use each letter's coins
    random = [letter for letter in problem.letters if letter in problem.random]
    solved = [x for x in random if any(is_averaged(each, x) for each in problem.equations)]
    # Borrowed coins multiply the unknowns, so the letters whose moments are solved for come early.
    random.sort(key=lambda x: (x not in problem.conditioners, not samples[x][0], x not in solved))
    for letter in random[:: choices.pick(("space", "order"), (1, 1, 1, 1, 1, -1))]:
        axes, is_identical, given = samples[letter]
        layout, cells = Layout(axes, is_identical), ranges.cells(letter, sizes)
        units = list(dict.fromkeys(map(layout.unit, cells)))
        if letter in named:
            count = 0
        elif letter in problem.conditioners:
            count = choices.pick(("space", letter, "coins"), (0, 1, 1), usual=int(bool(axes)))
        elif any(_is_own_mean(letter, each) for each in problem.equations):
            count = 0
        elif letter in solved:
            needed = (len(cells) // len(units)).bit_length()
            layout.is_tangled = choices.pick(("space", letter, "tangled"), (False, True))
            counts = needed, needed, max(needed, 2)
            count = choices.pick(("space", letter, "coins"), counts)
        else:
            count = choices.pick(("space", letter, "coins"), (0, 1, 1, 2), usual=1)
        usual = int(letter not in solved)  # fair coins keep the equations in whole numbers
        odds = [choices.pick(("space", letter, k), chances, usual) for k in range(count)]
        layout.own = {unit: [poly.coin(chance) for chance in odds] for unit in units}
        layout.borrowed = {unit: [] for unit in units}
        for lender, theirs in layouts.items():
            if letter in named or any({letter, x} <= y for x in holders[lender] for y in apart):
                continue
            if axes and list(theirs.own) == units and theirs.axes:
                loans = theirs.own
            elif not axes or lender in given:
                loans = dict.fromkeys(units, next(iter(theirs.own.values())))
            else:
                continue
            room = _MOST_BORROWED - len(layout.borrowed[units[0]])
            if not loans[units[0]]:
                continue
            if choices.pick(("space", letter, lender), (False, True, True), usual=1):
                holders[lender].append(letter)
                for unit in units:
                    layout.borrowed[unit] += loans[unit][:room]
        layouts[letter], holders[letter] = layout, [letter]
    return layouts


def _is_own_mean(letter: Letter, equation: t.Statement) -> bool:
    """Whether an equation is E[C | X] = C, so that C can vary only with the coins of X."""
    means = [x for x in equation.children if isinstance(x, t.Moment) and x.operands == (letter,)]
    return letter in equation.children and any(x.operator == "E" for x in means)


def _sample(letter: Letter, draws: list[t.Draws]) -> tuple[tuple[int, ...], bool, list[Letter]]:
    """The axes along which a letter is drawn, whether identically, and given which letters."""
    mine = [x for x in draws if letter in letters(*x.outcomes)]
    for part in find(t.Written, *(each for x in mine for each in x.outcomes)):
        if letter_of(part) is letter:
            places = enumerate(places_of(part))
            axes = tuple(axis for axis, place in places if isinstance(place, t.Index)) or (0,)
            return axes, any(x.identical for x in mine), find(Letter, *mine[0].given)
    return (), False, []
