"""Break a formula that is wider than the page, since neither MathJax nor TeX will."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from lib.symbolic.latex import bmatrix, outermost, terms
from lib.symbolic.width import width

PAGE = 32.0  # ems; the site's column holds 34 in its largest font, and the printed page more
_OPERATOR = re.compile(
    r"[-+=,]$|\\,|\\frac\{\\partial|\\(cdot|times|mid|log|exp|sum|prod|int|partial)(?![a-z])"
)
_BRACKETS = re.compile(
    r"(?P<before>([^(\[{]|\{[^{}]*\})*?)(\\left|\\bigl)?(?P<open>[(\[])(?P<inside>.*?)"
    r"(\\right|\\bigr)?(?P<close>[)\]])(?P<after>(\^\{[^()\[\]]*\})?)"
)


def fitted(tex: str, room: float = PAGE) -> str:
    """A formula, broken over several lines if it is wider than the room."""
    first, *rest = broken(tex, room)
    return aligned([f"&{first}", *(rf"&\quad {more}" for more in rest)]) if rest else first


def broken(tex: str, room: float) -> list[str]:
    """The lines of a formula, each within the room if it can be."""
    if width(tex) <= room:
        return [tex]
    room -= 2  # for the indent and the sign that open a continued line
    rows = pack(_chunks(tex, room), lambda row: width(" ".join(row)) <= room)
    first, *rest = (" ".join(row) for row in rows)
    return [first, *("{}" + (r if r.startswith(("+", "-", "=")) else _times(r)) for r in rest)]


def aligned(rows: Sequence[str]) -> str:
    """Rows, one above another, lined up at each ``&``."""
    return "\\begin{aligned}\n" + " \\\\[2pt]\n".join(rows) + "\n\\end{aligned}"


def pack(items: Sequence, fits: Callable[[list], bool]) -> list[list]:
    """Fill one row after another. An item that fits nowhere gets a row of its own."""
    rows: list[list] = []
    for item in items:
        if rows and fits([*rows[-1], item]):
            rows[-1].append(item)
        else:
            rows.append([item])
    return rows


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
    strips = pack(columns, lambda some: width(strip(some)) <= room - 3)
    opening = [r"\left[", *[r"\left. \cdots"] * len(strips[1:])]
    closing = [*[r"\cdots \right."] * len(strips[1:]), r"\right]"]
    return aligned(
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
