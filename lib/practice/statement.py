"""What a problem asks. It is all text, so that a page can carry it."""

from __future__ import annotations

from dataclasses import dataclass
from string import ascii_lowercase
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from lib.symbolic.exercises import Mark

Kind = Literal["work out", "prove", "number", "choose", "find the wrong step", "explain"]


@dataclass(frozen=True)
class Problem:
    """One answer box. The fields are those of a section in a problem set.

    Attributes
    ----------
    name : str
        The key under which an answer is saved.
    label : str
        The number that the reader sees, such as "2.1" or "3b".
    task : str
        The formula, the goals, the choices or the faulty chain.
    unseen : str
        Letters whose definitions would give an answer away, with commas between them.
    answer : str
        The model answer, or the points to compare an explanation with.
    standard : tuple of int
        How much working a proof needs, where that cannot be read from a model answer.
    """

    name: str
    label: str
    kind: Kind
    task: str = ""
    setting: str = ""
    ask: str = ""
    using: str = ""
    answer: str = ""
    wrong: str = ""
    within: str = ""
    why: str = ""
    points: float = 1
    standard: tuple[int, ...] = ()
    unseen: str = ""

    def mark(self, answer: object) -> Mark:
        """Mark an answer in text. A mistake in it gives feedback, and never an exception."""
        from lib.practice.marking import mark  # which imports this module

        return mark(self, answer)

    @property
    def number(self) -> str:
        """The label without the letter of its part."""
        return self.label.rstrip(ascii_lowercase)

    @property
    def is_algebra(self) -> bool:
        """Whether the answer is a formula or a proof."""
        return self.kind in ("work out", "prove")

    @property
    def unseen_letters(self) -> list[str]:
        """The names in `unseen`."""
        return [each.strip() for each in self.unseen.split(",") if each.strip()]

    @property
    def choices(self) -> list[str]:
        """What there is to choose from, if the problem is of that kind."""
        return [each.strip() for each in self.task.split("|")] if self.kind == "choose" else []
