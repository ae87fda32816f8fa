"""LaTeX in the book's style, using nothing beyond amsmath and amssymb."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import sympy as sp
from sympy.printing.latex import LatexPrinter

TOKEN = re.compile(r"\\(?:begin|end)\{\w+\}|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_OPENERS = ("{", "(", "[", r"\{", r"\begin")
_CLOSERS = ("}", ")", "]", r"\}", r"\end")
_TALL = re.compile(r"\\(frac|sum|prod|int|begin|left)(?![a-zA-Z])")


def letter_tex(name: str) -> str:
    r"""LaTeX for a name: ``beta_1`` is :math:`\beta_1`, and LaTeX is left as it is."""
    if "\\" in name or "{" in name:
        return name
    tex = sp.latex(sp.Symbol(name))
    # In italics, RSS would read as a product of three letters.
    return re.sub(r"^[a-zA-Z]{2,}", lambda word: rf"\mathrm{{{word[0]}}}", tex)


def spelling(tex: str) -> str:
    """LaTeX without the spaces and braces that do not show, to tell what looks the same."""
    return re.sub(r"[{}\s]", "", tex)


def bracketed(tex: str, pair: str = "()") -> str:
    """Put brackets round a formula, which grow only if it is taller than a line."""
    # Brackets that grew to hold an underbrace would dwarf the formula.
    if _TALL.search(tex) and r"\underbrace" not in tex:
        return rf"\left{pair[0]}{tex}\right{pair[1]}"
    if pair[0] in tex:
        return rf"\bigl{pair[0]}{tex}\bigr{pair[1]}"
    return pair[0] + tex + pair[1]


def bmatrix(rows: Iterable[Iterable[str]]) -> str:
    """Lay out entries or blocks in square brackets."""
    body = r" \\ ".join(" & ".join(row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def outermost(tex: str) -> Iterator[re.Match[str]]:
    """The tokens that lie outside every brace, bracket and environment."""
    depth = 0
    for token in TOKEN.finditer(tex):
        depth += token[0].startswith(_OPENERS) or token[0] == r"\left"
        if depth == 0:
            yield token
        depth -= token[0].startswith(_CLOSERS) or token[0] == r"\right"


def terms(tex: str) -> list[str]:
    """Split a formula before each outermost plus, minus or equals sign."""
    signs = [token.start() for token in outermost(tex) if token[0] in ("+", "-", "=")]
    cuts = [at for at in signs if tex[:at].rstrip()[-1:] not in ("", "=", "^", "_")]
    return [tex[a:b].strip() for a, b in zip([0, *cuts], [*cuts, len(tex)], strict=True)]


def sympy_tex(expr: sp.Basic, typed: Mapping[sp.Basic, str] | None = None) -> str:
    """LaTeX for a plain SymPy expression, in the book's style. Parts in `typed` are quoted."""
    return _BookPrinter(typed or {}).doprint(expr)


class _BookPrinter(LatexPrinter):
    def __init__(self, typed: Mapping[sp.Basic, str]) -> None:
        super().__init__()
        self.typed = typed

    def _print(self, expr: Any, **options: Any) -> str:
        is_typed = isinstance(expr, sp.Basic) and expr in self.typed and not options
        return self.typed[expr] if is_typed else super()._print(expr, **options)

    def _print_Symbol(self, expr: sp.Symbol, style: str = "plain") -> str:
        return letter_tex(expr.name)

    _print_MatrixSymbol = _print_Symbol

    def _print_Identity(self, expr: sp.Identity) -> str:
        return f"I_{{{self._print(expr.rows)}}}"

    def _print_OneMatrix(self, expr: sp.OneMatrix) -> str:
        sizes = (self.parenthesize(size, 50, strict=True) for size in expr.shape)
        label = self._print(expr.rows) if expr.cols == 1 else r" \times ".join(sizes)
        return rf"\mathbf{{1}}_{{{label}}}"

    def _print_MatrixBase(self, expr: Any) -> str:
        return bmatrix(map(self._print, row) for row in expr.tolist())

    def _print_AppliedPredicate(self, expr: sp.AppliedPredicate) -> str:
        adjective = str(expr.function.name).replace("_", " ")
        return rf"{', '.join(map(self._print, expr.arguments))} \text{{ {adjective}}}"

    def _print_Trace(self, expr: sp.Trace) -> str:
        return r"\operatorname{tr}" + bracketed(self._print(expr.arg))

    def _print_Transpose(self, expr: sp.Transpose) -> str:
        return self._base(expr.arg) + r"^{\top}"

    def _print_MatPow(self, expr: sp.MatPow) -> str:
        return f"{self._base(expr.base)}^{{{self._print(expr.exp)}}}"

    def _print_MatMul(self, expr: sp.MatMul) -> str:
        negative = expr.args[0] == -1
        factors: list[str] = []
        for factor in expr.args[negative:]:
            tex = self._print(factor)
            loose = len(terms(tex)) > 1 or tex.startswith("-") or factor.has(sp.Sum, sp.Product)
            dot = r"\cdot " if factors and re.match(r"\d|\\frac\{\d+\}", tex) else ""
            factors.append(bracketed(tex) if loose else dot + tex)
        return "-" * negative + " ".join(factors)

    def _print_MatAdd(self, expr: sp.MatAdd) -> str:
        first, *rest = map(self._print, expr.args)
        return first + "".join(f" - {tex[1:]}" if tex[0] == "-" else f" + {tex}" for tex in rest)

    def _base(self, expr: sp.Basic) -> str:
        tex = self._print(expr)
        single = not expr.args or isinstance(expr, (sp.MatrixSymbol, sp.Identity))
        boxed = isinstance(expr, (sp.MatrixBase, sp.BlockMatrix))
        return tex if boxed or (single and "^" not in tex) else bracketed(tex)
