"""Sentences with ``$math$`` in them, in which everything else stays text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lib.symbolic.latex import terms
from lib.symbolic.plain import plain_text
from lib.symbolic.width import width

_WIDEST_INLINE = 16  # ems, the width of a phone
# As in Pandoc, math starts and ends next to a non-space, so "$5 or $6" is text.
_MATH = re.compile(r"(?<!\\)\$(?=\S)([^$]*[^\s$\\])\$(?!\d)")
# MathJax and LaTeX disagree on escapes inside \text, and agree on these outside it.
_AS_MATH = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"{\backslash}", "^": r"{\hat{\ }}", "~": r"{\sim}", "<": "{<}", ">": "{>}",
}  # fmt: skip


def _pieces(sentence: str) -> list[tuple[str, bool]]:
    """Each stretch of a sentence, and whether it is math."""
    stretches = _MATH.split(sentence)
    return [(s, True) if k % 2 else (s.replace(r"\$", "$"), False) for k, s in enumerate(stretches)]


def words(sentence: str) -> list[str]:
    """Split a sentence at the spaces outside its math."""
    return [word[0] for word in re.finditer(rf"(?:{_MATH.pattern}|\S)+", sentence)]


def prose_tex(sentence: str) -> str:
    """A sentence for use inside a displayed formula."""

    def text(stretch: str) -> str:
        runs = re.split(f"([{re.escape(''.join(_AS_MATH))}])", stretch)
        return "".join(_AS_MATH.get(run, rf"\text{{{run}}}") for run in runs if run)

    return "".join(f"{{{s}}}" if is_math else text(s) for s, is_math in _pieces(sentence))


def prose_markdown(sentence: str) -> str:
    """A sentence as Markdown."""
    return "".join(
        _inline(s) if is_math else re.sub(r"[\\`*_\[\]<>$&{~]", r"\\\g<0>", s)
        for s, is_math in _pieces(sentence)
    )


def _inline(tex: str) -> str:
    """MathJax never wraps inline math, so a long formula goes term by term."""
    first, *rest = terms(tex) if width(tex) > _WIDEST_INLINE else [tex]
    return " ".join([f"${first}$", *(f"${{}}{term}$" for term in rest)])


def prose_text(sentence: str) -> str:
    """A sentence as plain text."""
    return "".join(plain_text(s) if is_math else s for s, is_math in _pieces(sentence))


def listed(items: Sequence[str]) -> str:
    """Join as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
