"""Set a chain of equalities like a blackboard, within the width of the page."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lib.symbolic.latex import bmatrix, outermost, terms
from lib.symbolic.plain import plain_text
from lib.symbolic.prose import prose_tex, prose_text, words
from lib.symbolic.width import width

PAGE = 36.0  # ems; the site's column holds about 39, and the printed page more
_EQUALS, _GAP, _INDENT = 1.4, 2.0, 3.0
_OPERATOR = re.compile(r"[-+=,]$|\\(cdot|times|mid|log|exp|sum|prod|int|partial)(?![a-z])")
_BRACKETS = re.compile(
    r"(?P<before>[^(\[]*?)(\\left|\\bigl)?(?P<open>[(\[])(?P<inside>.*?)"
    r"(\\right|\\bigr)?(?P<close>[)\]])(?P<after>(\^\{[^()\[\]]*\})?)"
)


class Line(NamedTuple):
    """The LaTeX to the right of an equals sign, and the sentence that justifies it."""

    tex: str
    reason: str = ""


def chain_tex(start: str, lines: Sequence[Line]) -> str:
    """An ``aligned`` block, with each reason beside its line or, failing that, beneath it."""
    if not lines:
        return fitted(start)
    if width(start) + _table_width(lines) <= PAGE:
        first, *rest = map(_row, lines)
        return _aligned([f"{start} {first}", *rest], "3pt")
    # One wide line must not push every reason off the page, so each run has its own columns.
    runs = _pack(lines, lambda run: _table_width(run) <= PAGE - 1)
    tables = [rf"&\quad {_table(run)}" for run in runs]
    return _aligned([f"&{fitted(start)}", *tables], "3pt")


def chain_text(start: str, lines: Sequence[Line]) -> str:
    """The same chain for a terminal."""
    formulas = [f"  = {plain_text(line.tex)}" for line in lines]
    column = max((len(formula) for formula in formulas if len(formula) <= 50), default=0)
    rows = [plain_text(start)]
    for formula, line in zip(formulas, lines, strict=True):
        lead = formula.ljust(column) if len(formula) <= column else formula + "\n" + " " * column
        rows.append(f"{lead}    [{prose_text(line.reason)}]" if line.reason else formula)
    return "\n".join(rows)


def fitted(tex: str, room: float = PAGE) -> str:
    """A formula, broken over several lines if it is wider than the room."""
    first, *rest = _broken(tex, room)
    return _aligned([f"&{first}", *(rf"&\quad {more}" for more in rest)]) if rest else first


def flowed(formulas: Sequence[str]) -> str:
    """Short formulas side by side, on as many lines as they need."""
    comma = r",\quad "
    rows = _pack(formulas, lambda row: width(comma.join(row)) <= PAGE)
    return _aligned(["&" + fitted(comma.join(row)) for row in rows], "3pt")


def _aligned(rows: Sequence[str], gap: str = "") -> str:
    body = (rf" \\[{gap}]" if gap else r" \\") + "\n"
    return "\\begin{aligned}\n" + body.join(rows) + "\n\\end{aligned}"


def _row(line: Line) -> str:
    return f"&= {line.tex}" + (rf" &&\quad {prose_tex(line.reason)}" if line.reason else "")


def _table_width(lines: Sequence[Line]) -> float:
    reasons = max(width(prose_tex(line.reason)) for line in lines)
    return _EQUALS + max(width(line.tex) for line in lines) + (reasons and _GAP + reasons)


def _table(run: Sequence[Line]) -> str:
    if _table_width(run) <= PAGE - 1:
        return _aligned([_row(line) for line in run], "3pt")
    ((tex, reason),) = run
    first, *rest = _broken(tex, PAGE - _INDENT)
    remarks = _pack(words(reason), lambda row: width(prose_tex(" ".join(row))) <= PAGE - 5)
    return _aligned(
        [
            f"&= {first}",
            *(rf"&\qquad {more}" for more in rest),
            *(rf"&\qquad\qquad {prose_tex(' '.join(remark))}" for remark in remarks),
        ]
    )


def _pack(items: Sequence, fits: Callable[[list], bool]) -> list[list]:
    """Fill one row after another. An item that fits nowhere gets a row of its own."""
    rows: list[list] = []
    for item in items:
        if rows and fits([*rows[-1], item]):
            rows[-1].append(item)
        else:
            rows.append([item])
    return rows


def _broken(tex: str, room: float) -> list[str]:
    if width(tex) <= room:
        return [tex]
    room -= 2  # for the indent and the sign that open a continued line
    rows = _pack(_chunks(tex, room), lambda row: width(" ".join(row)) <= room)
    first, *rest = (" ".join(row) for row in rows)
    return [first, *("{}" + (r if r.startswith(("+", "-", "=")) else _times(r)) for r in rest)]


def _times(factors: str) -> str:
    return r"\times " + factors.removeprefix(r"\cdot ")


def _chunks(tex: str, room: float) -> list[str]:
    """Cut between terms, else between factors, else inside brackets, until every piece fits."""
    if width(tex) <= room:
        return [tex]
    for pieces in (terms(tex), _factors(tex)):
        if len(pieces) > 1:
            return [chunk for piece in pieces for chunk in _chunks(piece, room)]
    if table := re.fullmatch(r"(.*?)\\begin\{bmatrix\}(.*)\\end\{bmatrix\}(.*)", tex):
        rows = [_split(row, "&") for row in _split(table[2], "\\\\")]
        share = (room - width(table[1] + table[3])) / len(rows[0]) - 1
        return [table[1] + bmatrix([fitted(e, share) for e in row] for row in rows) + table[3]]
    if fraction := re.fullmatch(r"([-+ ]*)\\frac(\{.*\})", tex):
        parts = _split(fraction[2].replace("}{", "}\0{"), "\0")
        stacked = (fitted(part.replace("\0", "")[1:-1], room - 2) for part in parts)
        return [fraction[1] + r"\frac" + "".join(f"{{{part}}}" for part in stacked)]
    if match := _BRACKETS.fullmatch(tex):
        # \left and \right cannot span lines, and brackets of a fixed size can.
        chunks = _chunks(match["inside"], room - width(match["before"]) - 1)
        chunks[0] = rf"{match['before']}\Bigl{match['open']}{chunks[0]}"
        chunks[-1] += rf"\Bigr{match['close']}{match['after']}"
        return chunks
    return [tex]


def _split(tex: str, separator: str) -> list[str]:
    cuts = [token.span() for token in outermost(tex) if token[0] == separator]
    edges = [0, *(edge for cut in cuts for edge in cut), len(tex)]
    return [tex[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)]


def _factors(tex: str) -> list[str]:
    """Split a product, keeping each operator, and the bar of a condition, with its operands."""
    factors: list[str] = []
    is_waiting = False
    for piece in filter(None, _split(tex, " ")):
        if is_waiting or (factors and piece.startswith((r"\mid", r"\text"))):
            factors[-1] += " " + piece
        else:
            factors.append(piece)
        is_waiting = bool(_OPERATOR.match(piece)) or bool(
            re.search(r"(,|\\(hat|bar|tilde))$", piece)
        )
    return factors
