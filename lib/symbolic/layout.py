"""Set a chain of equalities like a blackboard, within the width of the page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from lib.symbolic.breaking import PAGE, aligned, broken, fitted, pack
from lib.symbolic.plain import plain_text
from lib.symbolic.prose import prose_tex, prose_text, words
from lib.symbolic.width import width

_NARROWEST_COLUMN = 12.0  # for reasons that wrap
_EQUALS, _GAP, _INDENT = 1.4, 2.0, 3.0


class Line(NamedTuple):
    """The LaTeX to the right of an equals sign, and the sentence that justifies it."""

    tex: str
    reason: str = ""


def chain_tex(start: str, lines: Sequence[Line]) -> str:
    """An ``aligned`` block, with each reason beside its line or, failing that, beneath it."""
    if not lines:
        return fitted(start)
    opening = f"&{fitted(start)}"
    inline, below = _beside(lines, PAGE - width(start)), _beside(lines, PAGE - 1)
    if inline and (not below or len(inline) <= len(below) + 1):
        return aligned([f"{start} {inline[0]}", *inline[1:]])
    if below:
        return aligned([opening, rf"&\quad {aligned(below)}"])
    # One wide line must not push every reason off the page, so each run has its own columns.
    runs = pack(lines, lambda run: bool(_beside(run, PAGE - 1)))
    tables = (aligned(_beside(run, PAGE - 1) or _beneath(run[0])) for run in runs)
    return aligned([opening, *(rf"&\quad {table}" for table in tables)])


def chain_text(start: str, lines: Sequence[Line]) -> str:
    """The same chain for a terminal."""
    formulas = [f"  = {plain_text(line.tex)}" for line in lines]
    column = max((len(formula) for formula in formulas if len(formula) <= 50), default=0)
    rows = [plain_text(start)]
    for formula, line in zip(formulas, lines, strict=True):
        lead = formula.ljust(column) if len(formula) <= column else formula + "\n" + " " * column
        rows.append(f"{lead}    [{prose_text(line.reason)}]" if line.reason else formula)
    return "\n".join(rows)


def flowed(formulas: Sequence[str]) -> str:
    """Short formulas side by side, on as many lines as they need."""
    comma = r",\quad "
    rows = pack(formulas, lambda row: width(comma.join(row)) <= PAGE)
    return aligned(["&" + fitted(comma.join(row)) for row in rows])


def _beside(lines: Sequence[Line], room: float) -> list[str]:
    """Rows with the reasons in a column of their own, or none if there is no room for that."""
    room -= _EQUALS + max(width(line.tex) for line in lines)
    widest = max(width(prose_tex(line.reason)) for line in lines)
    if room < (widest and _GAP + min(widest, _NARROWEST_COLUMN)):
        return []
    rows = []
    for tex, reason in lines:
        remarks = _wrapped(reason, room - _GAP)
        if any(width(remark) > room - _GAP - bool(k) for k, remark in enumerate(remarks)):
            return []
        rows.append(f"&= {tex}" + "".join(f" && {remark}" for remark in remarks[:1]))
        rows += [rf"& && \quad {remark}" for remark in remarks[1:]]
    return rows


def _beneath(line: Line) -> list[str]:
    first, *rest = broken(line.tex, PAGE - _INDENT)
    remarks = _wrapped(line.reason, PAGE - 5)
    return [
        f"&= {first}",
        *(rf"&\qquad {more}" for more in rest),
        *(rf"&\qquad\qquad {remark}" for remark in remarks),
    ]


def _wrapped(sentence: str, room: float) -> list[str]:
    """A sentence in as few lines as fit, leaving an em for the indent if there are several."""
    room -= width(prose_tex(sentence)) > room
    rows = pack(words(sentence), lambda row: width(prose_tex(" ".join(row))) <= room)
    return [prose_tex(" ".join(row)) for row in rows]
