"""One description of a result, shown as Markdown in a notebook and as text in a terminal."""

from __future__ import annotations

import textwrap
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from lib.symbolic.layout import Line, chain_tex, chain_text, flowed
from lib.symbolic.plain import plain_text
from lib.symbolic.prose import prose_markdown, prose_text


class Passage(NamedTuple):
    """A paragraph or a displayed formula, in both forms."""

    markdown: str
    text: str


class Report(ABC):
    """A result that displays itself."""

    @abstractmethod
    def passages(self) -> list[Passage]:
        """What to show, in order."""

    def _repr_markdown_(self) -> str:
        return "\n\n".join(passage.markdown for passage in self.passages())

    def __repr__(self) -> str:
        return as_text(self.passages())


def as_text(passages: Sequence[Passage]) -> str:
    """Passages for a terminal or an error message."""
    return "\n".join(passage.text for passage in passages)


def paragraph(sentences: str, heading: str = "") -> Passage:
    """Text with ``$math$``, after a few words in bold."""
    bold = f"**{heading}** " if heading else ""
    text = f"{heading} {prose_text(sentences)}".strip()
    return Passage((bold + prose_markdown(sentences)).strip(), _wrapped(text))


def small_print(sentences: str) -> Passage:
    """A quiet paragraph."""
    markdown, text = paragraph(sentences)
    return Passage(f"<small>{markdown}</small>", text)


def chain(start: str, lines: Sequence[Line] = ()) -> Passage:
    """A displayed formula, and the lines that it is said to equal."""
    return Passage(f"$$\n{chain_tex(start, lines)}\n$$", chain_text(start, lines))


def side_by_side(formulas: Sequence[str]) -> Passage:
    """Several short displayed formulas."""
    text = "\n".join(f"  {plain_text(formula)}" for formula in formulas)
    return Passage(f"$$\n{flowed(formulas)}\n$$", text)


def _wrapped(text: str) -> str:
    return textwrap.fill(text, 96, break_long_words=False, break_on_hyphens=False)
