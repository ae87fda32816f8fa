"""What a student may type out of habit, and what the notation wants instead."""

from typing import Any, NoReturn

import sympy as sp


class NotationError(ValueError):
    """What was typed cannot be read as one unambiguous formula."""


class ConversionError(NotationError, sp.SympifyError):
    """A formula was given to a function that wants a number or a plain SymPy expression.

    SymPy's operators catch this kind of error, and then leave the operation to the formula.
    """

    def __str__(self) -> str:
        return self.expr


class Habits:
    """The operations that a formula refuses, each with advice."""

    def __xor__(self, other: Any) -> NoReturn:
        raise NotationError("Python writes a power with **, as in sigma**2, and not with ^.")

    def __call__(self, *_: Any) -> NoReturn:
        raise NotationError("Put * between factors, as in a * (1 - a).")

    def __getitem__(self, key: Any) -> NoReturn:
        raise NotationError(
            f"{self} takes no indices. For the entries of a matrix X, write "
            'x = entries(X, "x") and then x[i, k]. For numbers with an index, use indexed.'
        )

    __iter__ = None  # or Python would iterate by asking for entry 0

    def __lt__(self, other: Any) -> Any:
        raise NotationError(
            'Formulas cannot be compared. Declare a sign, as in scalar("a", positive=True), '
            "or give a hypothesis in plain SymPy, as in n.expr > p.expr."
        )

    __gt__ = __le__ = __ge__ = __lt__

    def __float__(self, *_: Any, **__: Any) -> NoReturn:
        # SymPy asks for this too. Given the meaning, it would cancel and reorder what was typed.
        raise ConversionError(
            "The functions of NumPy, SymPy and math do not take the book's formulas. Import exp, "
            "log, sqrt, inv, tr, blocks, equal and the like from lib.symbolic or, to work in "
            "plain SymPy, use the formula's .expr."
        )

    __array__ = __float__
