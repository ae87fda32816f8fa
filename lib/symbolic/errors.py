"""Why the checker refuses a formula, or gives up on it. Messages may hold ``$math$``."""

from typing import Any


class NotationError(ValueError):
    """What was typed cannot be read as one unambiguous formula."""


class ShapeError(NotationError):
    """The shapes in a formula do not fit."""


class Undecided(Exception):
    """No answer was reached. The message says why, in words for the student."""


class Undeclared(NotationError):
    """The verdict would differ according to whether some letters are random."""

    def __init__(self, message: str, letters: tuple[object, ...] = ()) -> None:
        super().__init__(message)
        self.letters = letters


class WrongLimit(Undecided):
    """A limit was found, and is the one claimed only if the `equation` holds."""

    def __init__(self, message: str, equation: Any, compared: str) -> None:
        super().__init__(message)
        self.equation, self.compared = equation, compared
