"""Expectations of polynomials, by linearity.

Whatever is fixed under the conditioning comes out at the left, at the right, or as a scalar.
The expectation of the random core that remains, such as e or ee', is a new letter, and the
hypotheses about moments are equations for those letters.
"""

from lib.symbolic.matrices.algebra import ONE, Algebra
from lib.symbolic.matrices.polynomials import (
    Polynomial,
    Term,
    monomial,
    multiply,
    subtract,
    surround,
    total,
)
from lib.symbolic.matrices.reading import Symbols

LINEARITY = "linearity of expectation"
ITERATED = "iterated expectations"


class Moments:
    """The expectations in one proof. `conditions` holds what each conditioning makes known."""

    def __init__(self, algebra: Algebra, conditions: list[Symbols]) -> None:
        self.algebra = algebra
        self.conditions = sorted(dict.fromkeys(conditions), key=len, reverse=True)
        self.rules: dict[str, None] = {}
        self._taken: dict[tuple[Term, Symbols], Polynomial] = {}

    def expect(self, polynomial: Polynomial, known: Symbols) -> Polynomial:
        """Return E[polynomial | known], conditioning first on more wherever the claim does."""
        self.rules[LINEARITY] = None
        for finer in self.conditions:
            if known < finer:
                self.rules[ITERATED] = None
                polynomial = self._expect(polynomial, finer)
        return self._expect(polynomial, known)

    def rewrite_operands(self) -> bool:
        """Apply newer rules inside each expectation taken so far, and report any news."""
        is_news = False
        for (term, known), mean in list(self._taken.items()):
            operand = self.algebra.simplify(monomial(*term))
            if operand != monomial(*term):
                del self._taken[term, known]
                equation = subtract(mean, self._expect(operand, known))
                is_news |= self.algebra.rewriter.add(self.algebra.simplify(equation))
        return is_news

    def _expect(self, polynomial: Polynomial, known: Symbols) -> Polynomial:
        means = []
        for term, coefficient in self.algebra.simplify(polynomial).items():
            mean = self._taken[term, known] = self._expect_term(term, known)
            means.append(multiply(monomial(coefficient=coefficient), mean))
        return total(means)

    def _expect_term(self, term: Term, known: Symbols) -> Polynomial:
        algebra, (word, scalars) = self.algebra, term
        random = "".join(x for x in scalars if self._is_random(x, known))
        fixed = monomial("", "".join(x for x in scalars if x not in random))
        traces = [algebra.traces[x] for x in random if x in algebra.traces]
        loops = [trace for trace in traces if algebra.letters[trace[0]].rows is ONE]
        only_loops = len(loops) == len(random)

        if not self._is_random(word, known):
            if not random:
                return monomial(*term)
            if only_loops:
                mean = self._expect_trace(self._chain("", loops, "", known), known)
            elif len(traces) == len(random) == 1:
                mean = self._expect_trace(traces[0], known)
            else:
                mean = algebra.trace(self._expect_word("", random, known))
            return algebra.product(fixed, mean, monomial(word))

        column, _, row = algebra.split(word)
        if only_loops and (row or algebra.letters[column[-1]].columns is ONE):
            word, random = self._chain(column, loops, row, known), ""
        return algebra.product(fixed, self._expect_word(word, random, known))

    def _chain(self, column: str, loops: list[str], row: str, known: Symbols) -> str:
        """Put 1 x 1 factors back between a column and a row, turned so that e meets e'."""
        for loop in loops:
            if self._is_random(loop[0], known) != self._is_random(column[-1:], known):
                loop = self.algebra.flip(loop)
            column += loop
        return column + row

    def _expect_trace(self, word: str, known: Symbols) -> Polynomial:
        """Use E[tr(FC)] = tr(F E[C]), rotating the word to leave the shortest random core C."""
        rotations = [word[i:] + word[:i] for i in range(len(word))]
        # Among equals, ee' is preferred to e'e: hypotheses are about the matrix.
        word = min(
            rotations,
            key=lambda w: (len(self._trim(w, known)[1]), self.algebra.letters[w[0]].rows is ONE),
        )
        mean = self._expect_word(word, "", known)
        return self.algebra.trace(mean, self.algebra.letters[word[0]].rows)

    def _expect_word(self, word: str, scalars: str, known: Symbols) -> Polynomial:
        algebra = self.algebra
        left, core, right = self._trim(word, known)
        flipped = algebra.flip(core)
        first = min(core, flipped)
        shape = ONE, ONE
        if first:
            shape = algebra.letters[first[0]].rows, algebra.letters[first[-1]].columns
        letter = algebra.matrix(("mean", first, scalars, known), shape, known, core == flipped)
        return surround(left, monomial(letter if core == first else algebra.flip(letter)), right)

    def _trim(self, word: str, known: Symbols) -> tuple[str, str, str]:
        """Split a word into a fixed start, a core that starts and ends random, and a fixed end."""
        random = [i for i, letter in enumerate(word) if self._is_random(letter, known)]
        start, stop = (random[0], random[-1] + 1) if random else (0, 0)
        return word[:start], word[start:stop], word[stop:]

    def _is_random(self, letters: str, known: Symbols) -> bool:
        return any(not self.algebra.sources[letter] <= known for letter in letters)
