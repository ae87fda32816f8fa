"""LaTeX in the book's style, using nothing beyond amsmath and amssymb."""

from __future__ import annotations

import re
from typing import ClassVar

from lib.symbolic.render.printer import Level, Piece, Printer
from lib.symbolic.render.prose import prose_tex
from lib.symbolic.syntax import tree as t
from lib.symbolic.syntax.walk import walk

_TALL = re.compile(r"\\(frac|sum|prod|int|begin|left)(?![a-zA-Z])")
_BARS = {"abs": (r"\lvert ", r"\rvert "), "norm": (r"\lVert ", r"\rVert ")}


def latex(formula: t.Written, *beside: t.Written) -> str:
    """The LaTeX of a formula, which is to be shown beside some others."""
    return Latex(formula, *beside).text(formula)


class Latex(Printer):
    """Typesets the formulas that it is made with, or their parts."""

    signs: ClassVar[dict[str, str]] = {
        "=": "=", "!=": r"\ne", "<": "<", "<=": r"\le", ">": ">", ">=": r"\ge",
        "->p": r"\xrightarrow{p}", "->d": r"\xrightarrow{d}", "~": r"\sim", "|": r"\mid",
        "^T": r"^{\top}",
        "'": r"^{\top}", "*": r" \cdot ", "x": r" \times ", " ": r" \, ", "...": r"\cdots",
        "identity": "I", "zeros": r"\mathbf{0}", "ones": r"\mathbf{1}",
        "sum": r"\sum", "product": r"\prod", "integral": r"\int", "d": r"\partial",
        "E": r"\mathbb{E}", "V": r"\mathbb{V}", "Cov": r"\operatorname{Cov}", "Pr": r"\Pr",
        "exp": r"\exp", "log": r"\log", "det": r"\det", "gamma": r"\Gamma",
        "normal_cdf": r"\Phi", "normal_pdf": r"\phi",
        "normal": r"\mathcal{N}", "chi-squared": r"\chi^{2}",
    }  # fmt: skip

    def __init__(self, *formulas: t.Written) -> None:
        super().__init__()
        self._formulas = formulas

    def name(self, name: str) -> str:
        return name

    def word(self, text: str, role: str = "text") -> str:
        command = {"text": "text", "operator": "operatorname", "name": "mathrm"}[role]
        return rf"\{command}{{{text}}}"

    def script(self, sign: str, text: str) -> str:
        return f"{sign}{{{text}}}"

    def bracketed(self, text: str, pair: str = "()") -> str:
        left, right = _BARS.get(pair, (pair[0], pair[1]))
        # Brackets that grew to hold an underbrace would dwarf the formula.
        if pair != "{}" and _TALL.search(text) and r"\underbrace" not in text:
            return rf"\left{left}{text}\right{right}".strip()
        if pair != "{}" and left in text:
            return rf"\bigl{left}{text}\bigr{right}".strip()
        return f"{left}{text}{right}".strip()

    def fraction(self, top: Piece, bottom: Piece) -> Piece:
        return Piece(rf"\frac{{{top.text}}}{{{bottom.text}}}", Level.FRACTION)

    def derivative(self, body: t.Written, top: str, bottom: list[str]) -> Piece:
        below = r" \, ".join(rf"\partial {each}" for each in bottom)
        if self.piece(body).level == Level.ATOM:
            return self.fraction(Piece(f"{top} {self.text(body)}"), Piece(below))
        return self.operator(self.fraction(Piece(top), Piece(below)).text, body)

    def grid(self, rows: list[list[str]]) -> str:
        body = r" \\ ".join(" & ".join(row) for row in rows)
        return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"

    def labelled(self, body: t.Written, label: t.Written | str) -> Piece:
        below = prose_tex(label) if isinstance(label, str) else self.text(label)
        # The brace groups a product by itself, but a sum still needs its brackets.
        level = Level.POWER if self.piece(body).level >= Level.PRODUCT else Level.SUM
        return Piece(rf"\underbrace{{{self.text(body)}}}_{{{below}}}", level)

    def call(self, function: str, argument: t.Written) -> Piece:
        inner = self.piece(argument)
        if function == "sqrt":
            return Piece(rf"\sqrt{{{inner.text}}}", Level.POWER)
        if function == "exp" and not _TALL.search(inner.text) and not self._has_a_letter_e():
            return Piece(f"e^{{{inner.text}}}", Level.POWER)
        is_bare = inner.level >= Level.FRACTION and not isinstance(argument, t.Group)
        if function == "log" and is_bare and not re.match(r"[(\[]|\\(left|bigl)", inner.text):
            return Piece(rf"\log {inner.text}", Level.FRACTION, is_open=True)
        return super().call(function, argument)

    def _has_a_letter_e(self) -> bool:
        return any(getattr(x, "name", "") == "e" and not x.ranges for x in walk(*self._formulas))
