"""Set a chain of equalities like a blackboard, within the width of the page."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lib.symbolic.latex import bmatrix, outermost, terms
from lib.symbolic.plain import plain_text
from lib.symbolic.prose import prose_tex, prose_text, words
from lib.symbolic.width import width

PAGE = 32.0  # ems; the site's column holds 34 in its largest font, and the printed page more
_NARROWEST_COLUMN = 12.0  # for reasons that wrap
_EQUALS, _GAP, _INDENT = 1.4, 2.0, 3.0
_OPERATOR = re.compile(
    r"[-+=,]$|\\,|\\frac\{\\partial|\\(cdot|times|mid|log|exp|sum|prod|int|partial)(?![a-z])"
)
_BRACKETS = re.compile(
    r"(?P<before>([^(\[{]|\{[^{}]*\})*?)(\\left|\\bigl)?(?P<open>[(\[])(?P<inside>.*?)"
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
    opening = f"&{fitted(start)}"
    inline, below = _beside(lines, PAGE - width(start)), _beside(lines, PAGE - 1)
    if inline and (not below or len(inline) <= len(below) + 1):
        return _aligned([f"{start} {inline[0]}", *inline[1:]])
    if below:
        return _aligned([opening, rf"&\quad {_aligned(below)}"])
    # One wide line must not push every reason off the page, so each run has its own columns.
    runs = _pack(lines, lambda run: bool(_beside(run, PAGE - 1)))
    tables = (_aligned(_beside(run, PAGE - 1) or _beneath(run[0])) for run in runs)
    return _aligned([opening, *(rf"&\quad {table}" for table in tables)])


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
    return _aligned(["&" + fitted(comma.join(row)) for row in rows])


def _aligned(rows: Sequence[str]) -> str:
    return "\\begin{aligned}\n" + " \\\\[2pt]\n".join(rows) + "\n\\end{aligned}"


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
    first, *rest = _broken(line.tex, PAGE - _INDENT)
    remarks = _wrapped(line.reason, PAGE - 5)
    return [
        f"&= {first}",
        *(rf"&\qquad {more}" for more in rest),
        *(rf"&\qquad\qquad {remark}" for remark in remarks),
    ]


def _wrapped(sentence: str, room: float) -> list[str]:
    """A sentence in as few lines as fit, leaving an em for the indent if there are several."""
    room -= width(prose_tex(sentence)) > room
    rows = _pack(words(sentence), lambda row: width(prose_tex(" ".join(row))) <= room)
    return [prose_tex(" ".join(row)) for row in rows]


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
    if len(pieces := _split(tex, " ")) > 1:  # a sign or an operator, and what it acts on
        k = pieces.index(max(pieces, key=width))
        chunks = _chunks(pieces[k], room - width(" ".join(pieces[:k] + pieces[k + 1 :])))
        chunks[0] = " ".join([*pieces[:k], chunks[0]])
        chunks[-1] = " ".join([chunks[-1], *pieces[k + 1 :]])
        return chunks
    if table := re.fullmatch(r"(-?)\\begin\{bmatrix\}(.*)\\end\{bmatrix\}(.*)", tex):
        rows = [_split(row, "&") for row in _split(table[2], "\\\\")]
        return [table[1] + _narrow_matrix(rows, room - width(table[1] + table[3])) + table[3]]
    if fraction := re.fullmatch(r"(-?)\\frac(\{.*\})", tex):
        parts = _split(fraction[2].replace("}{", "}\0{"), "\0")
        stacked = (fitted(part.replace("\0", "")[1:-1], room - 2) for part in parts)
        return [fraction[1] + r"\frac" + "".join(f"{{{part}}}" for part in stacked)]
    if evaluated := re.fullmatch(r"\\left\. (.*) \\right(\|_.*)", tex):
        *chunks, last = _chunks(evaluated[1], room - width(evaluated[2]))
        return [*chunks, rf"{last} \Bigr{evaluated[2]}"]
    if match := _BRACKETS.fullmatch(tex):
        # \left and \right cannot span lines, and brackets of a fixed size can.
        chunks = _chunks(match["inside"], room - width(match["before"]) - 1)
        chunks[0] = rf"{match['before']}\Bigl{match['open']}{chunks[0]}"
        chunks[-1] += rf"\Bigr{match['close']}{match['after']}"
        return chunks
    return [tex]


def _narrow_matrix(rows: list[list[str]], room: float) -> str:
    """Break the entries of a matrix or, if that is not enough, continue its columns below."""
    share = (room - 1) / len(rows[0]) - 1
    whole = bmatrix([fitted(entry, max(share, 6)) for entry in row] for row in rows)
    if width(whole) <= room:
        return whole

    def strip(columns: list[list[str]]) -> str:
        body = r" \\ ".join(" & ".join(row) for row in zip(*columns, strict=True))
        return rf"\begin{{matrix}} {body} \end{{matrix}}"

    columns = [[fitted(entry, room - 5) for entry in column] for column in zip(*rows, strict=True)]
    strips = _pack(columns, lambda some: width(strip(some)) <= room - 3)
    opening = [r"\left[", *[r"\left. \cdots"] * len(strips[1:])]
    closing = [*[r"\cdots \right."] * len(strips[1:]), r"\right]"]
    return _aligned(
        [f"&{a} {strip(b)} {c}" for a, b, c in zip(opening, strips, closing, strict=True)]
    )


def _split(tex: str, separator: str) -> list[str]:
    cuts = [token.span() for token in outermost(tex) if token[0] == separator]
    edges = [0, *(edge for cut in cuts for edge in cut), len(tex)]
    return [tex[a:b].strip() for a, b in zip(edges[::2], edges[1::2], strict=True)]


def _factors(tex: str) -> list[str]:
    """Split a product, keeping each operator, and the bar of a condition, with its operands."""
    factors: list[str] = []
    is_waiting = False
    for piece in filter(None, _split(tex, " ")):
        if is_waiting or (factors and piece.startswith((r"\mid", r"\text", r"\,"))):
            factors[-1] += " " + piece
        else:
            factors.append(piece)
        is_waiting = bool(_OPERATOR.match(piece)) or bool(
            re.search(r"(,|\\(hat|bar|tilde))$", piece)
        )
    return factors
