"""What the prover and the search are both asked, and what each answers."""

from __future__ import annotations

from dataclasses import dataclass

from lib.symbolic.syntax.tree import Letter, Statement


@dataclass(frozen=True)
class Claim:
    """That the goal holds wherever the hypotheses hold and all its formulas are defined.

    `setting.read` makes one. Its trees are *plain*: they have no `Defined`, `Applied` or `Group`,
    no named `Entry`, and one variable to a `Derivative`, which is never a square. A derivative, an
    `At` and a law's own moment hold every other letter fixed, since whatever moves with the
    variable has been written out.

    A letter's properties are hypotheses too. A hypothesis that compares indices, such as j != k,
    limits the goal's free indices. Every other one holds at each value of its free indices, which
    a `ForAll` may limit. A statement about random letters holds at every outcome.

    Attributes
    ----------
    random : frozenset of Letter
        The letters that may vary from one outcome to the next. The others are constants.
    """

    goal: Statement
    given: tuple[Statement, ...]
    random: frozenset[Letter]


@dataclass(frozen=True)
class Proof:
    """What a proof rests on. Each string is a phrase for the reader, and may hold ``$math$``.

    Attributes
    ----------
    rules
        The theorems used without proof, such as iterated expectations.
    because
        For an inequality, the reason that was exhibited; for a limit, the rule of each step.
    finite
        The moments and integrals taken to be finite.
    """

    rules: tuple[str, ...] = ()
    because: tuple[str, ...] = ()
    finite: tuple[str, ...] = ()
